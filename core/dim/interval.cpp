#include "core/dim/interval.h"

#include <algorithm>

namespace fixpoint {
namespace {

bool isInfinite(std::int64_t bound)
{
    return bound == INT64_MIN || bound == INT64_MAX;
}

std::int64_t addBounds(std::int64_t a, std::int64_t b, std::int64_t noBound)
{
    std::int64_t sum = 0;
    if (a == noBound || b == noBound)
        return noBound;
    if (__builtin_add_overflow(a, b, &sum))
        return a < 0 ? INT64_MIN : INT64_MAX;
    return sum;
}

std::int64_t multiplyBounds(std::int64_t a, std::int64_t b)
{
    std::int64_t product = 0;
    if (a == 0 || b == 0)
        return 0;
    if (isInfinite(a) || isInfinite(b) || __builtin_mul_overflow(a, b, &product))
        return (a < 0) != (b < 0) ? INT64_MIN : INT64_MAX;
    return product;
}

std::int64_t divideBound(std::int64_t a, std::int64_t positive)
{
    return isInfinite(a) ? a : floorQuotient(a, positive);
}

} // namespace

Interval operator+(Interval a, Interval b)
{
    return {addBounds(a.low, b.low, INT64_MIN), addBounds(a.high, b.high, INT64_MAX)};
}

Interval operator*(Interval a, Interval b)
{
    const auto [low, high] =
        std::minmax({multiplyBounds(a.low, b.low), multiplyBounds(a.low, b.high),
                     multiplyBounds(a.high, b.low), multiplyBounds(a.high, b.high)});
    return {low, high};
}

Interval floorDiv(Interval a, Interval b)
{
    if (b.low < 0 || b.high < 1)
        return {};
    // A quotient by zero has no value, so it needs no bound.
    const std::int64_t least = std::max<std::int64_t>(b.low, 1);
    return {divideBound(a.low, a.low < 0 ? least : b.high),
            divideBound(a.high, a.high < 0 ? b.high : least)};
}

} // namespace fixpoint
