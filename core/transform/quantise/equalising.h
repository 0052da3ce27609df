#pragma once

#include "core/transform/quantise/calibration.h"
#include "core/transform/quantise/recipe.h"

namespace fixpoint {

/// Where all channels of an activation share a scale, a few large ones leave the rest no digits.
/// This divides those channels, and multiplies the weights that read them, which keeps the float
/// results. For each layer's lead node that it has helped, it gives the share of its squared error
/// that is left. The draft is settled afterwards.
std::unordered_map<NodeId, double> equaliseChannels(Draft& draft, std::span<const Layer> layers,
                                                    const Calibration& calibration,
                                                    const Recipe& recipe);

/// The mean square of what rounding adds to an element, where a tensor with such channels has one
/// scale.
float roundingPowerOf(const ChannelRanges& ranges, const Floats& divisors, const Recipe& recipe);

/// For each channel of the layer's input, the sum of the squares of the weights that read it.
Floats powerOfReaders(const Layer& layer, const Matrix& weights);

} // namespace fixpoint
