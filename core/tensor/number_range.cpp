#include "core/tensor/number_range.h"

#include "core/ir/small_floats.h"
#include "core/support/refuse.h"

#include <algorithm>
#include <cmath>

namespace fixpoint {

void checkIntegerFits(std::int64_t integer, DType dtype)
{
    const bool hasSign = !isUnsigned(dtype) && dtype != DType::Bool;
    const int digits = dtype == DType::Bool ? 1 : bitWidth(dtype) - (hasSign ? 1 : 0);
    const std::uint64_t greatest = UINT64_MAX >> (64 - digits);
    const std::int64_t least = hasSign ? -static_cast<std::int64_t>(greatest) - 1 : 0;
    if (integer < least || std::cmp_greater(integer, greatest))
        refuse("{} is out of the range of {}, which is {} to {}", integer, dtype, least, greatest);
}

void checkRealFits(double real, DType dtype)
{
    const double stored = roundedTo(dtype, real);
    // The narrowest types saturate. Rounding alone never halves a number above 1.
    const bool saturates = std::abs(real) > 2 * std::max(std::abs(stored), 1.0);
    if (saturates || std::isfinite(real) != std::isfinite(stored))
        refuse("{} is out of the range of {}", real, dtype);
}

} // namespace fixpoint
