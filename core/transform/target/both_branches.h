#pragma once

#include "core/transform/target/target.h"

namespace fixpoint {

/// Replaces each If among the gaps by both of its branches and a Where, unless a branch may fail on
/// data that was meant for the other. Returns whether there was one, and leaves the draft settled.
bool computeBothBranches(Draft& draft, std::span<const TargetGap> gaps);

} // namespace fixpoint
