#pragma once

#include "core/transform/batch/batch_builder.h"

namespace fixpoint {

/// What a loop over the samples reads and defines, by the values of the source.
struct LoopPorts {
    std::map<ValueId, Batched> inputs;
    std::map<ValueId, Batched> outputs;
    /// Those of the outputs whose length along the placement's axis differs between samples.
    std::set<ValueId> ragged;
};

/// Replaces nodes of the main graph by a Loop that runs them once for each sample.
NodeId loopOverSamples(Draft& draft, BatchBuilder& build, const TypedGraph& source,
                       std::span<const NodeId> nodes, const LoopPorts& ports);

} // namespace fixpoint
