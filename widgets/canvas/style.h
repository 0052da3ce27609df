#pragma once

#include "core/infer/analysis.h"
#include "core/layout/diagram.h"

#include <QPen>

// The colours, pens and texts that the parts of the canvas share.

namespace fixpoint {

/// The opacity of what inference has not reached, or what lies behind an error.
inline constexpr double dimmed = 0.42;
inline constexpr double cornerRadius = 5;

QColor blend(const QColor& base, const QColor& tint, double share);
QColor fillOf(const Model& model, const Diagram& diagram, const Box& box);
QPen penFor(Kind kind);
/// The core's clauses say "host" and "device", where the window says "CPU" and "GPU".
QString inWindowWords(std::string_view clause);
/// A type, or "GPU → CPU".
QString shownChange(const Analysis& analysis, const Event& event);

} // namespace fixpoint
