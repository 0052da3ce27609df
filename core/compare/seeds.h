#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// Gives each random node without a seed one of its own, and its counterpart in the other model the
/// same, so that both draw equal numbers.
void seedAlike(Model& own, Model& other);

} // namespace fixpoint
