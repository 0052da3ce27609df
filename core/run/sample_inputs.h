#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/run/runner.h"

namespace fixpoint {

/// The sizes to run a model at: the given ones, those of the given tensors, and for the rest small
/// ones that the model accepts.
Result<Bindings> sampleSizes(const Model& model, Bindings bindings, const NamedTensors& given);

/// The given tensors and, for the other inputs, seeded random ones: normal floats, indices that are
/// in range, and masks of ones. `types` must be inferred with every size bound.
Result<NamedTensors> sampleInputs(const TypedGraph& types, NamedTensors given, std::uint64_t seed);

} // namespace fixpoint
