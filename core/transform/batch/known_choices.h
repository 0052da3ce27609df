#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Writes out what inference knows already, where that spares a loop over the samples: the branch
/// that an If takes, and the type that a CastLike casts to. It needs a settled draft, and leaves
/// one.
void settleKnownChoices(Draft& draft);

} // namespace fixpoint
