#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// What stays the same about a problem across edits.
using ProblemKey = std::tuple<ProblemKind, NodeId, ValueId>;
ProblemKey keyOf(const Problem& problem);

/// The problems of a model before an edit, and the nodes that they silenced.
class KnownProblems {
public:
    explicit KnownProblems(const TypedGraph& types);

    bool contains(const Problem& problem) const { return keys_.contains(keyOf(problem)); }
    /// Whether it is an error at a node that was sound, so that the edit caused it.
    bool isCausedByEdit(const Problem& problem) const;

private:
    std::set<ProblemKey> keys_;
    /// By node.
    std::vector<bool> isUnsound_;
};

} // namespace fixpoint
