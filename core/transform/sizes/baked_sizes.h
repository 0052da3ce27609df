#pragma once

#include "core/rewrite/rewriter.h"

#include <algorithm>

namespace fixpoint {

/// The axis that becomes dynamic, where that is no batch.
struct DynamicAxis {
    Symbol size;
    /// The number that it was.
    std::int64_t fixed = 1;
    ValueId input;
    std::int64_t axis = 0;
    /// The scalar count of slices, as a vector of one, once some node needs it.
    ValueId atRunTime;

    /// The nodes that were changed for it.
    std::set<NodeId> mended;

    /// Whether a node fails, or would at the next larger size.
    bool isRestrictedBy(const Outcome& outcome) const
    {
        const auto larger = [&](const Symbol& symbol) {
            return symbol.name == size.name ? std::optional(Dim(fixed + 1)) : std::nullopt;
        };
        return outcome.fault ||
               std::ranges::any_of(outcome.requirements, [&](const OpenCondition& open) {
                   return refutes(substitute(open.condition, larger), Sizes::NonEmpty);
               });
    }
};

/// Changes the nodes that have the axis's old number baked in. `original` has the types from when
/// it was that number. Both arguments must outlive the patterns.
std::vector<Pattern> bakedSizePatterns(DynamicAxis& dynamic, const TypedGraph& original);

} // namespace fixpoint
