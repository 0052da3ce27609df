#pragma once

#include "core/ir/model_index.h"

#include <unordered_map>

namespace fixpoint {

/// For the parts of a second model, their counterparts in a first. No part has two, and a node's
/// lies in the counterpart of its graph.
struct Matching {
    /// Each with the first model's in front.
    std::vector<std::pair<GraphId, GraphId>> graphs;
    std::vector<std::pair<const Function*, const Function*>> functions;
    std::unordered_map<NodeId, NodeId> nodes;
    std::unordered_map<ValueId, ValueId> values;
};

/// A Constant node that stores its value. It is not matched, but compared where it is used.
bool isStoringNode(const ModelIndex& index, NodeId node);

/// "com.example.Name:overload".
std::string qualifiedName(const Function& function);

Matching match(const ModelIndex& before, const ModelIndex& after);

} // namespace fixpoint
