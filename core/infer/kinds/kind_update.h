#pragma once

#include "core/infer/kinds/kind_solver.h"

namespace fixpoint {

/// Whether both are sure to have the same solution.
bool solveAlike(const TypedGraph& a, const TypedGraph& b);

/// What `solveKinds` gives, from solving only around the edits since `earlier`. Nothing where their
/// effect on the kinds goes further, and for a model with bodies or calls.
std::optional<KindSolution> updatedKinds(const TypedGraph& graph, const TypedGraph& earlier,
                                         const KindSolution& earlierSolution);

} // namespace fixpoint
