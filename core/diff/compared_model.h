#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/support/hash.h"

#include <unordered_set>

namespace fixpoint {

/// One of the two models of a comparison, with what that asks of each.
class ComparedModel {
public:
    struct Constants {
        std::size_t nodes = 0;
        std::size_t initializers = 0;
        TextMap<ValueId> unread;
    };

    explicit ComparedModel(const TypedGraph& inferred);

    const std::string& nameOf(ValueId value) const { return model.values[value].name; }
    /// What holds in every call of its graph, without contents.
    Type typeOf(ValueId value) const;
    /// Without the constants that old IR versions list as inputs.
    std::vector<ValueId> inputsOf(GraphId graph) const;
    std::vector<ValueId> outputsOf(GraphId graph) const;
    /// Whether a node that is listed as added or removed makes the value.
    bool comesFromUnmatched(ValueId value) const;
    /// Leaves out those that only unmatched nodes read, which come and go with them.
    Constants constantsOf(GraphId graph) const;

    const TypedGraph& types;
    const ModelIndex& index;
    const Model& model;
    /// The nodes that have a partner in the other model.
    std::unordered_set<NodeId> matched;

private:
    std::unordered_map<GraphId, std::vector<ScopeId>> scopesOfGraph_;
};

} // namespace fixpoint
