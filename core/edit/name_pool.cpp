#include "core/edit/name_pool.h"

#include <fmt/format.h>

namespace fixpoint {

std::string NamePool::take(std::string_view wanted)
{
    constexpr std::size_t longestSuffix = 11;
    TextMap<int> similar;
    if (scansLeft_ > 0) {
        listing_([&](const std::string& other) {
            if (other.size() <= wanted.size() + longestSuffix && other.starts_with(wanted))
                ++similar[other];
        });
    } else if (scansLeft_ == 0) {
        listing_([&](const std::string& other) { ++counts_[other]; });
    }
    scansLeft_ = std::max(scansLeft_ - 1, -1);

    std::string name(wanted);
    while (similar[name] + counts_[name] > 0)
        name = fmt::format("{}_{}", wanted, ++lastSuffix_[std::string(wanted)]);
    ++counts_[name];
    return name;
}

} // namespace fixpoint
