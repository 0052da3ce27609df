#pragma once

#include "core/infer/analysis.h"
#include "core/layout/diagram.h"

#include <QPen>

// The colours, pens and texts that the parts of the canvas share.

namespace fixpoint {

/// The opacity of what inference has not reached, or what lies behind an error.
inline constexpr double dimmed = 0.42;
inline constexpr double cornerRadius = 5;

QColor fillOf(const Model& model, const Diagram& diagram, const Box& box);
QPen penFor(Kind kind);
/// "built in", "granted" or "ignored".
QString shownFate(Fate fate);
/// A type, or "GPU → CPU".
QString shownChange(const Analysis& analysis, const Event& event);

} // namespace fixpoint
