#include "core/ops/reshape_target.h"

#include <algorithm>

namespace fixpoint {

std::optional<std::vector<std::int64_t>> constantTarget(const Shape& input, const Shape& output)
{
    std::vector<std::int64_t> target;
    for (const Dim dim : output) {
        const bool isCopy =
            dim.isKnown() && target.size() < input.size() && input[target.size()] == dim;
        if (dim == 0)
            return std::nullopt;
        target.push_back(dim.number().value_or(isCopy ? 0 : -1));
    }
    // 0 copies a size and -1 takes the rest. Together they would fail on an empty input.
    const auto open = std::ranges::count(target, -1);
    return open > 1 || (open == 1 && std::ranges::contains(target, 0)) ? std::nullopt
                                                                       : std::optional(target);
}

} // namespace fixpoint
