#pragma once

#include "core/dim/dim.h"

namespace fixpoint {

/// Tries to prove that `dim` is at least 0, with a bounded effort.
bool isNonNegative(Dim dim, Sizes sizes);

} // namespace fixpoint
