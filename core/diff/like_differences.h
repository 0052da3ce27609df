#pragma once

#include "core/diff/diff.h"

namespace fixpoint {

/// Differences of one sort at one operator.
struct LikeDifferences {
    /// Among all differences.
    std::vector<std::size_t> positions;
    /// "48 Reshape nodes are removed", or the text of the only one.
    std::string text;
};

/// In the order of their first differences. Those of the model as a whole each stand alone.
std::vector<LikeDifferences> likeDifferencesIn(std::span<const Difference> differences);

} // namespace fixpoint
