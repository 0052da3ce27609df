#pragma once

#include "core/rewrite/rewriter.h"

namespace fixpoint {

/// Removes a node whose output is its input, as its processor tells.
Pattern removeNoOps();
/// Only Casts to the type that their input has.
Pattern removeIdleCasts();

} // namespace fixpoint
