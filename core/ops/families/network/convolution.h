#pragma once

#include "core/ops/families/network/sliding_window.h"

namespace fixpoint {

/// The positions of a convolution's inputs.
struct ConvolutionInputs {
    std::size_t data = 0;
    std::size_t weights = 1;
    std::optional<std::size_t> bias;
};

/// Checks a node with Conv's attributes, and gives the shape of its result. The order is that of
/// the data and the result; the weights are always [filters, channels / group, kernel...].
std::optional<Shape> convolvedShape(RuleContext& node, const ConvolutionInputs& inputs,
                                    Channels order = Channels::First);

} // namespace fixpoint
