#pragma once

#include "core/ops/families/network/sliding_window.h"

namespace fixpoint {

/// Checks a node with MaxPool's or AveragePool's attributes, and gives the shape of its result.
std::optional<Shape> pooledShape(RuleContext& node, std::size_t input,
                                 Channels order = Channels::First);

/// The input's shape with 1 for each spatial axis.
std::optional<Shape> globallyPooledShape(RuleContext& node, std::size_t input,
                                         Channels order = Channels::First);

} // namespace fixpoint
