#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

/// Small edits, laid over a model without applying them. That costs nothing of the model's size, so
/// thousands can be looked at.
struct Proposal {
    /// Nothing where one of the edits is of another sort.
    static std::optional<Proposal> of(const TypedGraph& types, ScopeId scope,
                                      std::span<const Edit> edits);

    /// As they would be.
    std::map<NodeId, Node> changedNodes;
    NodeId bypassed;
    /// Their outputs have ids past those of the model, as new constants have.
    std::vector<Node> newNodes;
    /// Of the constants and inputs that are changed or new.
    std::map<ValueId, Type> sources;
};

} // namespace fixpoint
