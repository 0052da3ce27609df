#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Gives both drafts the same version of each domain, and the first all that the second imports
/// and its IR version. Refuses where no version serves both.
void shareOpsets(Draft& own, Draft& other);

} // namespace fixpoint
