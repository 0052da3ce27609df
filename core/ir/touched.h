#pragma once

#include "core/ir/model_index.h"

namespace fixpoint {

/// Where the links of two snapshots may differ. Both lists are in ascending order.
struct Touched {
    Touched(const ModelIndex& before, const ModelIndex& after);

    /// Edited, added or removed.
    std::vector<NodeId> nodes;
    /// Edited, read or given by such a node, or named in an edited list of a graph.
    std::vector<ValueId> values;
};

} // namespace fixpoint
