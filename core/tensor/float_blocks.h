#pragma once

#include "core/tensor/tensor_statistics.h"

// Quick passes over float32 tensors, a block at a time. Each throws a Refusal where the tensor
// cannot be read.

namespace fixpoint {

/// Of the finite elements.
float greatestMagnitudeOf(const Tensor& singles);

/// Nothing for another element type, for no elements, or where one is not finite.
std::optional<Statistics> statisticsOfFiniteSingles(const Tensor& tensor);

/// Finite numbers saturate, and never vanish to zero.
Tensor asFloat16(const Tensor& singles);

} // namespace fixpoint
