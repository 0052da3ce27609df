#include "core/transform/precision/half_range.h"

#include "core/tensor/float_blocks.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <cmath>

namespace fixpoint {
namespace {

template <class Test>
bool holdsForEach(const Tensor& tensor, const Test& holds)
{
    constexpr std::uint64_t chunk = 1U << 16U;
    for (std::uint64_t first = 0; first < elementCount(tensor); first += chunk) {
        const Result<std::vector<double>> reals = realsOf(tensor, first, chunk);
        if (!reals || !std::ranges::all_of(*reals, holds))
            return false;
    }
    return true;
}

} // namespace

HalfRange::HalfRange(DType dtype) : dtype_(dtype)
{
    if (dtype == DType::BFloat16) {
        significantBits_ = 8;
        smallestNormal_ = 0x1p-126;
        largest_ = 0x1p126;
    }
}

bool HalfRange::isInRange(double magnitude) const
{
    return magnitude == 0 || (magnitude >= smallestNormal_ && magnitude <= largest_);
}

bool HalfRange::isExact(double number) const
{
    int exponent = 0;
    const double digits = std::ldexp(std::frexp(number, &exponent), significantBits_);
    return digits == std::trunc(digits);
}

/// A bound of 0.9999 is there for its distance from 1.
bool HalfRange::losesDistanceFromOne(double magnitude) const
{
    constexpr int bitsToKeep = 4;
    return std::abs(magnitude - 1) < std::ldexp(1, bitsToKeep - significantBits_) &&
           !isExact(magnitude);
}

bool HalfRange::fits(double number) const
{
    if (!std::isfinite(number))
        return true;
    const bool becomesAnotherInteger = number == std::trunc(number) && !isExact(number);
    return isInRange(std::abs(number)) && !losesDistanceFromOne(std::abs(number)) &&
           !becomesAnotherInteger;
}

bool HalfRange::fits(const Tensor& tensor) const
{
    if (tensor.dtype != DType::Float32)
        return eachFits(tensor);
    const Result<float> greatest = attempt([&] { return greatestMagnitudeOf(tensor); });
    return greatest && (elementCount(tensor) == 1 ? fits(*greatest) : isInRange(*greatest));
}

bool HalfRange::eachFits(const Tensor& tensor) const
{
    return holdsForEach(tensor, [this](double number) { return fits(number); });
}

bool HalfRange::isLargeOffset(const Tensor& tensor) const
{
    // From here on, it counts in quarters.
    const double least = greatestCount() / 8.0;
    return holdsForEach(tensor, [&](double number) { return std::abs(number) >= least; });
}

} // namespace fixpoint
