#pragma once

#include "core/repair/candidates.h"

namespace fixpoint {

/// Rules candidates out quickly, by following one change only as far as the failing node.
class Screening {
public:
    Screening(const TypedGraph& types, const Problem& problem);

    /// False only where the candidate is sure to leave the problem, or to break another node.
    bool mightResolve(const Candidate& candidate);

private:
    enum class Verdict { Open, No, Maybe };

    Verdict start(const Candidate& candidate);
    Verdict setType(SlotId slot, const Type* type);
    Verdict evaluate(SiteId site, const Node& node, std::size_t replacedInput = SIZE_MAX,
                     const Type* replacement = nullptr);

    const TypedGraph& types_;
    const Problem& problem_;
    SiteId failing_;
    OutcomeCache cache_;
    std::unordered_map<SlotId, const Type*> changed_;
    /// Within one scope, sites are numbered in topological order.
    std::set<SiteId> pending_;
};

} // namespace fixpoint
