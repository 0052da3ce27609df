#pragma once

#include "core/edit/edit.h"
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
/// How the value's producer works one size out: "14 is 2*7". Empty where it only passes it on.
std::string derivationOf(const TypedGraph& types, SlotId slot, std::size_t axis);
Explanation whyElementType(const TypedGraph& types, SlotId slot);
/// Where a conversion to float16 has kept the value's producer in float32, or else one of its
/// readers: the reason, and that of each neighbour from which it spread. Empty for any other value.
Explanation whyKeptSingle(const TypedGraph& types, SlotId slot, std::span<const Rewrite> rewrites);
Explanation whyKind(const Analysis& analysis, SlotId slot);
/// Which patterns of Simplify come near the value's producer, and what stops each. It takes as long
/// as Simplify does.
Result<Explanation> whyNotFused(const TypedGraph& types, SlotId slot, const Context& context);

} // namespace fixpoint
