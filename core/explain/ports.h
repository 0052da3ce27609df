#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// Positions in a list of inputs or outputs. A decoder's caches of one type share a group, and any
/// other port is alone in its own.
using PortGroup = std::vector<std::size_t>;

/// Leaves out the weights that are listed as inputs.
std::vector<PortGroup> groupsOfPorts(const ModelIndex& index, std::span<const Declaration> ports);

} // namespace fixpoint
