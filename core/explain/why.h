#pragma once

#include "core/infer/analysis.h"

namespace fixpoint {

/// One sentence of an explanation, and where it happens.
struct Link {
    std::string text;
    SlotId slot;
    /// None for an input or an initializer.
    SiteId site;
    /// A link explains a part of the nearest one before it that has a lower depth.
    int depth = 0;
};

struct Explanation {
    std::vector<Link> links;
    /// Every value on the way, also those that only pass it on.
    std::vector<SlotId> path;
};

/// For an axis that the value does not have, says why its rank is unknown.
Explanation whySize(const TypedGraph& types, SlotId slot, std::size_t axis);
Explanation whyElementType(const TypedGraph& types, SlotId slot);
Explanation whyKind(const Analysis& analysis, SlotId slot);

} // namespace fixpoint
