#pragma once

#include <cstdint>

namespace fixpoint {

/// The integers from `low` to `high`. The ends of int64 stand for "no bound".
struct Interval {
    std::int64_t low = INT64_MIN;
    std::int64_t high = INT64_MAX;

    bool contains(std::int64_t number) const { return low <= number && number <= high; }
    bool operator==(const Interval&) const = default;
};

Interval operator+(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval floorDiv(Interval a, Interval b);

/// Division that rounds down, as Python's `//` does. The quotient must be defined.
constexpr std::int64_t floorQuotient(std::int64_t a, std::int64_t b)
{
    return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

} // namespace fixpoint
