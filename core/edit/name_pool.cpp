#include "core/edit/name_pool.h"

#include <fmt/format.h>

namespace fixpoint {

bool NamePool::isTaken(const std::string& name)
{
    int inModel = 0;
    if (scansLeft_ > 0)
        listing_([&](const std::string& other) { inModel += other == name ? 1 : 0; });
    else if (scansLeft_ == 0)
        listing_([&](const std::string& other) { ++counts_[other]; });
    scansLeft_ = std::max(scansLeft_ - 1, -1);
    return inModel + counts_[name] > 0;
}

std::string NamePool::take(std::string_view wanted)
{
    std::string name(wanted);
    while (isTaken(name))
        name = fmt::format("{}_{}", wanted, ++lastSuffix_[std::string(wanted)]);
    ++counts_[name];
    return name;
}

} // namespace fixpoint
