#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Removes the nodes, initializers and functions on which no output depends.
void removeDeadParts(Draft& draft);

} // namespace fixpoint
