#pragma once

#include "core/infer/analysis.h"
#include "core/transform/batch/placement.h"

namespace fixpoint {

/// Where a run finds one dimension of a node's output.
struct TargetEntry {
    enum class Source { Number, InputAxis, OldTarget, Remainder };

    Source source = Source::Number;
    std::size_t inputAxis = 0;
};

/// The node gives input 0 another shape, and keeps the order of its elements.
struct AsReshape {
    NodeId node;
    SampleAxis input;
    SampleAxis output;
    /// For the Reshape that replaces the node. Empty where the node is right as it is.
    std::vector<TargetEntry> target;
};

/// Whether the node does no more than that in the source, as does a Gather of the only row.
bool onlyReshapes(const TypedGraph& types, SiteId site);

/// Nothing where no axis of the output can hold the samples in the order that they have.
std::optional<AsReshape> planReshaping(const TypedGraph& types, SiteId site, SampleAxis input,
                                       std::int64_t unit);

} // namespace fixpoint
