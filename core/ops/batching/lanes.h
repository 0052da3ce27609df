#pragma once

#include "core/ops/registry.h"

// How each operator is batched.

namespace fixpoint {

/// An axis along which a node treats each slice alone, and all alike. That holds only where its
/// inputs and outputs are equally long along it, which the caller checks.
struct Lane {
    /// What a parameter says of the lane's length, and so must change when that does.
    enum class Baked {
        Nothing,
        SliceBounds, ///< an entry of the starts and the ends
        Broadcast,   ///< an entry of input 1, which may as well be 1
        TargetSize,  ///< an entry of input 3
        IndexColumn, ///< column 0 of the index tuples in input 1
    };

    /// By input, its axis. All slices share an input that is not listed.
    std::map<std::size_t, std::size_t> inputs;
    /// By output, its axis. The last entry also serves the later outputs.
    std::vector<std::size_t> outputs;
    /// From this input on, one of length 1 serves all slices.
    std::size_t firstBroadcast = SIZE_MAX;
    Baked baked = Baked::Nothing;
    std::size_t entry = 0;

    std::size_t outputAxis(std::size_t output) const
    {
        return outputs[std::min(output, outputs.size() - 1)];
    }
};

/// None for an operator without a rule, which is thus taken to mix all that it reads. The ranks of
/// the inputs must be known, and the node must break no rule.
std::vector<Lane> lanesOf(const Operator& op, const NodeView& node, std::size_t outputRank);

} // namespace fixpoint
