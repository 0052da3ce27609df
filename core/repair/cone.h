#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// What feeds a node, the nearest first.
struct Cone {
    std::vector<SlotId> values;
    /// For each, the value one step nearer to the node; none for the node's own inputs.
    std::unordered_map<SlotId, SlotId> towardsFailure;
    /// The node itself and those that compute the values, each with its distance.
    std::vector<std::pair<SiteId, int>> sites;

    /// The values from this one to the node.
    std::vector<SlotId> pathFrom(SlotId slot) const;
};

Cone coneOf(const TypedGraph& types, SiteId site);

} // namespace fixpoint
