#pragma once

#include <algorithm>
#include <vector>

namespace fixpoint {

/// Sorts a list, and drops its repeats.
template <class T>
void sortUnique(std::vector<T>& list)
{
    std::ranges::sort(list);
    list.erase(std::ranges::unique(list).begin(), list.end());
}

} // namespace fixpoint
