#include "core/transform/precision/half_range.h"

#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <cmath>

namespace fixpoint {
namespace {

constexpr int significantBits = 11;

bool isInHalfRange(double magnitude)
{
    constexpr double smallestNormal = 0x1p-14;
    // Half the range is kept free, since a mask of -65504 overflows once a score is added.
    constexpr double largest = 0x1p15;
    return magnitude == 0 || (magnitude >= smallestNormal && magnitude <= largest);
}

bool isExactInHalf(double number)
{
    int exponent = 0;
    const double digits = std::ldexp(std::frexp(number, &exponent), significantBits);
    return digits == std::trunc(digits);
}

/// A bound of 0.9999 is there for its distance from 1.
bool losesDistanceFromOne(double magnitude)
{
    // Any nearer, fewer than four bits of the distance are left.
    constexpr double nearest = 0x1p-7;
    return std::abs(magnitude - 1) < nearest && !isExactInHalf(magnitude);
}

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

bool fitsHalf(double number)
{
    if (!std::isfinite(number))
        return true;
    const bool becomesAnotherInteger = number == std::trunc(number) && !isExactInHalf(number);
    return isInHalfRange(std::abs(number)) && !losesDistanceFromOne(std::abs(number)) &&
           !becomesAnotherInteger;
}

bool fitsHalf(const Tensor& tensor)
{
    const Result<Statistics> statistics = statisticsOf(tensor);
    if (!statistics)
        return false;
    if (statistics->finite == 1)
        return fitsHalf(statistics->least);
    return isInHalfRange(std::max(std::abs(statistics->least), std::abs(statistics->greatest)));
}

bool eachFitsHalf(const Tensor& tensor)
{
    return holdsForEach(tensor, [](double number) { return fitsHalf(number); });
}

bool isLargeOffset(const Tensor& tensor)
{
    // From here on, float16 counts in quarters.
    constexpr double least = 256;
    return holdsForEach(tensor, [](double number) { return std::abs(number) >= least; });
}

} // namespace fixpoint
