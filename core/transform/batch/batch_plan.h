#pragma once

#include "core/infer/analysis.h"
#include "core/ops/batching/lanes.h"
#include "core/transform/batch/reshaping.h"

namespace fixpoint {

/// The node works on all samples at once, along one of its lanes.
struct AlongLane {
    NodeId node;
    Lane lane;
    std::int64_t outer = 1;
    /// The inputs that all samples share, but that the node needs once for each.
    std::set<std::size_t> repeated;
};

/// A Shape or a Size, which must go on giving what it gave in the source.
struct Measuring {
    NodeId node;
};

/// The nodes run once for each sample.
struct SampleLoop {
    std::vector<NodeId> nodes;
};

using BatchStep = std::variant<AlongLane, AsReshape, Measuring, SampleLoop>;

/// How a batch goes through the main graph. A value without a placement is shared: it is the same
/// for all samples, and stays as it is.
struct BatchPlan {
    /// How many samples a value of the source holds. Where the source's samples cannot be told
    /// apart, all of them together count as one.
    std::int64_t unit = 1;
    std::vector<BatchStep> steps;
    std::unordered_map<ValueId, SampleAxis> placements;
    /// The values that cannot be stacked, since their shape may differ between samples.
    std::unordered_set<ValueId> ragged;
    /// Where each output of the model is to have its samples.
    std::map<ValueId, SampleAxis> outputs;
};

/// The types are those of the source, which has no errors and no functions. Throws a Refusal where
/// an output cannot hold several samples.
BatchPlan planBatch(const TypedGraph& types, const BatchInputs& batch);

} // namespace fixpoint
