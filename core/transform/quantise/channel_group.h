#pragma once

#include "core/transform/quantise/layers.h"

namespace fixpoint {

/// Values whose channels can all be divided by the same factors, if what computes them is divided
/// too, and the weights that read them are multiplied. The model's results then stay.
struct ChannelGroup {
    std::set<ValueId> values;
    /// Positions of the layers that read the values, and of those that compute them.
    std::set<std::size_t> sinks;
    std::set<std::size_t> sources;
    /// Biases and scales, with one number for each channel.
    std::set<Use> constants;
    /// Whether the factors need a Mul of their own. It then has one value, and no sources.
    bool needsNode = false;
};

/// One for each set of layers whose inputs go together.
std::vector<ChannelGroup> channelGroupsOf(const TypedGraph& types, std::span<const Layer> layers);

} // namespace fixpoint
