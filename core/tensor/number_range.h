#pragma once

#include "core/ir/dtype.h"

// For numbers that a user gives. These throw a Refusal where storing one would wrap or overflow.

namespace fixpoint {

/// For integers and bools.
void checkIntegerFits(std::int64_t integer, DType dtype);
/// For floats. Rounding is fine, and so are infinities and NaNs that are asked for.
void checkRealFits(double real, DType dtype);

} // namespace fixpoint
