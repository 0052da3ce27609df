#pragma once

#include "core/edit/edit.h"
#include "core/ops/traits.h"

namespace fixpoint {

/// A node's fragment, with the node replaced by simpler ones: those of the operator's own
/// `definition`, or else the standard's.
Result<Model> definitionOf(const TypedGraph& types, NodeId node);
/// The same with the nodes of a lowering. An error is a clause.
Result<Model> loweredBy(OpsetSteps write, const TypedGraph& types, NodeId node);
/// Always the standard's, which is what a runtime without a kernel runs.
Result<Model> standardDefinitionOf(const TypedGraph& types, NodeId node);

} // namespace fixpoint
