#pragma once

#include "core/analysis/cost/profile_events.h"

namespace fixpoint {

/// Gives each kernel its origin and, where it has one, its node.
void findOrigins(const Model& model, std::span<RecordedKernel> kernels);

} // namespace fixpoint
