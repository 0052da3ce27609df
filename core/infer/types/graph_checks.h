#pragma once

#include "core/infer/problem.h"
#include "core/ir/model_index.h"

namespace fixpoint {

/// What is wrong with a graph's wiring and stored tensors, whatever its types are.
std::vector<Problem> checkGraph(const ModelIndex& index, GraphId graph);

} // namespace fixpoint
