#pragma once

#include "core/edit/draft.h"
#include "core/transform/batch/placement.h"

namespace fixpoint {

/// Changes the nodes so that each sample of a batch gives what the source gives for it. `source`
/// has the types from before the inputs took a batch, and the same nodes as the draft.
void vectorise(Draft& draft, const TypedGraph& source, const BatchInputs& batch);

} // namespace fixpoint
