#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Takes the initializers off the model's inputs, all or those of one element type, and settles
/// the draft. Returns how many there were.
std::size_t makeWeightsConstant(Draft& draft, std::optional<DType> only = std::nullopt);

} // namespace fixpoint
