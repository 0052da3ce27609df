#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Optimum's merged decoder is one If, with a whole decoder for the first step and another for the
/// later ones. This keeps the second, and leaves the If only the keys and values of the encoder.
/// Any other model stays as it is. Leaves the draft settled.
void unmergeDecoder(Draft& draft);

} // namespace fixpoint
