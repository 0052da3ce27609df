#pragma once

#include "core/ops/rule_context.h"

// The elements of small tensors, by position.

namespace fixpoint {

/// One coordinate for each axis.
using Position = std::vector<std::int64_t>;

/// All positions in row-major order; none unless the shape is small enough to have contents.
std::vector<Position> positionsIn(const std::optional<Shape>& shape);

/// Where a position lies in the contents; nothing outside the shape.
std::optional<std::size_t> offsetOf(const Type& type, const Position& position);

/// Unknown without contents, and outside the shape.
Element elementAt(const Type& type, const Position& position);

/// The element that broadcasting brings to a position of a greater shape.
Element elementBroadcastTo(const Type& type, const Position& position);

/// Gives an output, whose shape is set, the elements that follow from its inputs' contents.
void computeContents(RuleContext& node, std::size_t output,
                     const std::function<Element(Position)>& elementFor);

/// Gives output 0, whose shape is set, these elements, unless it has contents already.
void setProgression(RuleContext& node, const Progression& progression);

/// Sets output 0 to the elements of input 0, in the same order and another shape.
void setReshaped(RuleContext& node, Shape shape);

} // namespace fixpoint
