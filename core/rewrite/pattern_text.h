#pragma once

#include "core/ir/model_index.h"

// Patterns from examples: from selected nodes, and from an edit. Each throws a Refusal.

namespace fixpoint {

/// What a match may have of its own. Weights are always free.
struct Freedom {
    bool constants = false;
    bool attributes = false;
};

/// The text of a pattern that matches these nodes, and all like them.
std::string patternLike(const ModelIndex& index, std::span<const NodeId> nodes,
                        Freedom freedom = {});

struct ExampleRule {
    std::string find;
    std::string with;
    /// The node of the example at which it applies.
    std::string name;
};

/// What an edit did at each node that it changed, in topological order.
std::vector<ExampleRule> rulesLike(const ModelIndex& before, const ModelIndex& after);

} // namespace fixpoint
