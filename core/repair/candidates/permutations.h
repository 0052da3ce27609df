#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace fixpoint {

using Integers = std::vector<std::int64_t>;

inline Integers axesInOrder(std::size_t rank)
{
    Integers axes(rank);
    std::ranges::iota(axes, 0);
    return axes;
}

inline std::size_t differingEntries(std::span<const std::int64_t> a,
                                    std::span<const std::int64_t> b)
{
    std::size_t count = 0;
    for (std::size_t entry = 0; entry < std::min(a.size(), b.size()); ++entry)
        count += a[entry] != b[entry] ? 1 : 0;
    return count;
}

/// All other orders of up to four axes; for more, those that swap two or move one.
inline std::vector<Integers> reorderings(const Integers& order)
{
    constexpr std::size_t fewAxes = 4;
    constexpr std::size_t mostAxes = 8;
    std::vector<Integers> all;
    if (Integers other = order; order.size() <= fewAxes) {
        std::ranges::sort(other);
        do
            all.push_back(other);
        while (std::ranges::next_permutation(other).found);
    } else if (order.size() <= mostAxes) {
        for (std::ptrdiff_t from = 0; from < std::ssize(order); ++from) {
            for (std::ptrdiff_t to = 0; to < std::ssize(order); ++to) {
                Integers& swapped = all.emplace_back(order);
                std::iter_swap(swapped.begin() + from, swapped.begin() + to);
                Integers& moved = all.emplace_back(order);
                moved.erase(moved.begin() + from);
                moved.insert(moved.begin() + to, order[static_cast<std::size_t>(from)]);
            }
        }
        std::ranges::sort(all);
        all.erase(std::ranges::unique(all).begin(), all.end());
    }
    std::erase(all, order);
    return all;
}

} // namespace fixpoint
