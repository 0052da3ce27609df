#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// What is wrong with a model's header and inputs, and what it does not use. None of it changes a
/// type, and all of it belongs to the main graph.
std::vector<Problem> checkModel(const TypedGraph& types);

/// The nodes of the main graph on which no output depends, the last first.
std::vector<NodeId> deadNodes(const ModelIndex& index);

} // namespace fixpoint
