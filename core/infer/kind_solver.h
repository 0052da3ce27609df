#pragma once

#include "core/infer/trace.h"
#include "core/infer/typed_graph.h"

namespace fixpoint {

struct KindSolution {
    /// By slot, once converged.
    std::vector<Kind> kinds;
    /// By slot: the constant that the value is, perhaps through Identity nodes and calls; or none.
    std::vector<SlotId> constants;
    std::vector<Preference> preferences;
    std::vector<ReadBack> readBacks;
    Trace trace;
};

/// Iterates preferences and kinds to their fixed point, and records all of inference as a trace.
KindSolution solveKinds(const TypedGraph& graph);

/// Whether both are sure to have the same solution.
bool solveAlike(const TypedGraph& a, const TypedGraph& b);

} // namespace fixpoint
