#pragma once

#include "core/infer/problem.h"
#include "core/ir/model_index.h"

namespace fixpoint {

/// What is wrong with a graph's wiring and stored tensors, whatever its types are.
std::vector<Problem> checkGraph(const ModelIndex& index, GraphId graph);

/// What keeps a body or a function from being used, in words that follow its name. It is an error
/// of the node that uses it.
std::optional<std::string> faultOfInnerGraph(const ModelIndex& index, GraphId id);

/// Then no operator has a meaning, which is one error of the main graph.
bool importsNoOpset(const Model& model);

} // namespace fixpoint
