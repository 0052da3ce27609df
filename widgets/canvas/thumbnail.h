#pragma once

#include "core/infer/analysis.h"
#include "core/layout/diagram.h"

#include <QImage>

namespace fixpoint {

/// In the window's pixels. The picture has twice as many.
inline constexpr QSize thumbnailSize(232, 124);

/// The start of a diagram, small and on no ground, so that it suits both themes.
QImage thumbnailOf(const Diagram& diagram, const Analysis& analysis, ScopeId scope);

} // namespace fixpoint
