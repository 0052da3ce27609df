#pragma once

#include "core/ir/model_index.h"
#include "core/ops/registry.h"

// What nodes mean to a reader, as far as that can be told without types.

namespace fixpoint {

Purpose purposeOf(const Node& node);

/// "Conv ×3, Add": the operators that do the real work among these nodes.
std::string contentsOf(const Model& model, std::span<const NodeId> nodes);

/// How many numbers were learnt for a stored value, which may be packed. Integers of 64 bits are
/// shapes and axes, and count as none; so do single numbers.
std::uint64_t parametersOf(const ModelIndex& index, ValueId value);

struct ModelCounts {
    /// In all graphs and functions.
    std::size_t nodes = 0;
    std::uint64_t parameters = 0;
};

ModelCounts countsOf(const ModelIndex& index);

} // namespace fixpoint
