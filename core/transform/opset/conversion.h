#pragma once

#include "core/ops/steps/opset_step.h"
#include "core/rewrite/live_graph.h"

namespace fixpoint {

/// What takes the place of one node in another opset. It is worked out without changing the model,
/// so the values that it adds have provisional ids.
struct Conversion {
    NodeId original;
    /// Ids from this one on are provisional.
    ValueId firstNewValue;
    /// Producers come first.
    std::vector<LooseNode> nodes;
    std::map<ValueId, Tensor> constants;
    /// Clauses that follow the node's description.
    std::vector<std::string> doubts;
};

/// Takes a standard operator's node through each opset up to or down to `opset`. Nothing where it
/// stays as it is. An error is a clause that says what stands in the way.
Result<std::optional<Conversion>> conversionOf(const LiveGraph& graph, const ModelIndex& index,
                                               NodeId node, int opset);

/// The nodes that a definition or a lowering gives, in the model's own opset. Throws a Refusal
/// where they cannot be written.
Conversion conversionBy(OpsetSteps write, const LiveGraph& graph, const ModelIndex& index,
                        NodeId node);

/// Puts it in the place of its node.
void carryOut(Draft& draft, const Conversion& conversion);

} // namespace fixpoint
