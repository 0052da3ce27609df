#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fixpoint {

/// One change that a transform may leave out.
struct OptionalChange {
    std::string name;
    /// What it gains.
    double worth = 1;
};

using Names = std::vector<std::string>;

/// With all of the changes the result fails, and without any it passes. This lets them in again by
/// halves, the worthiest first, and gives those that are left out once `attempts` are used up.
/// `passes` gets the names to leave out.
Names leftOutOf(const std::vector<OptionalChange>& changes, int attempts,
                const std::function<bool(const Names&)>& passes);

} // namespace fixpoint
