#pragma once

#include "core/analysis/numbers/live_run.h"

namespace fixpoint {

/// The nodes of the main graph that must run again, as a model of their own.
struct StalePart {
    /// The ids stay. It has no nodes where nothing must run.
    Model model;
    /// What it reads of the other nodes' results, of the inputs and of the changes.
    NamedTensors inputs;
};

/// What the edits since a run reach, and what other `changes` than the run's do. `given` has the
/// tensors of the inputs and of the changed values.
StalePart stalePartOf(const LiveRun& last, const ModelIndex& index, const Changes& changes,
                      const std::unordered_map<ValueId, Tensor>& given);

} // namespace fixpoint
