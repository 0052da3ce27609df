#pragma once

#include "core/infer/kinds/kind_tasks.h"
#include "core/infer/kinds/trace.h"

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

} // namespace fixpoint
