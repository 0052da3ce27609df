#pragma once

#include "core/edit/draft.h"

// Each is a pass of its own: it needs a settled draft, and leaves one.

namespace fixpoint {

/// Removes the nodes, initializers and functions on which no output depends.
void removeDeadParts(Draft& draft);
/// Removes the inputs of the main graph that nothing reads.
void dropUnusedInputs(Draft& draft);
/// Removes those of the values that nothing reads, and what only served to compute them. The draft
/// must be settled.
void removeLeftovers(Draft& draft, std::vector<ValueId> values);

} // namespace fixpoint
