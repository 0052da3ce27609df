#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// Which nodes can compute in int32 in place of int64.
struct Narrowing {
    std::vector<SiteId> tooLarge;
    /// How far from 0 the inputs and sizes may be for the others. Nothing where they have no say.
    std::optional<std::int64_t> largestInput;
};

/// Follows the least and the greatest element of each integer value through the graph.
Narrowing narrowingOf(const TypedGraph& types, std::span<const SiteId> sites);

} // namespace fixpoint
