#pragma once

#include "core/repair/examiner.h"

namespace fixpoint {

/// Words what speaks for and against each change, and decides whether the first is sure. They must
/// be in order of merit.
std::vector<Fix> fixesFrom(const TypedGraph& types, std::span<const Examined> changes);

} // namespace fixpoint
