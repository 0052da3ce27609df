#pragma once

#include "core/ir/model_index.h"

#include <unordered_map>

namespace fixpoint {

/// For the parts of a second model, their counterparts in a first. Constant nodes have none: a
/// constant is compared where it is used.
struct Matching {
    std::vector<std::pair<GraphId, GraphId>> graphs;
    std::unordered_map<NodeId, NodeId> nodes;
    std::unordered_map<ValueId, ValueId> values;
};

Matching match(const ModelIndex& before, const ModelIndex& after);

} // namespace fixpoint
