#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/run/runner.h"

namespace fixpoint {

/// A run with all that it computed.
struct KeptRun {
    /// With every size bound.
    TypedGraph types;
    NamedTensors inputs;
    RunResult result;

    /// Of an input, a constant or a computed value; of the last trip, where there are several.
    std::optional<Tensor> tensorOf(ValueId value) const;
    /// The same for all trips.
    std::vector<Tensor> tripsOf(ValueId value) const;
};

/// The outputs of nodes that a run computes, in the order of inference.
std::vector<std::pair<ValueId, Type>> computedValues(const TypedGraph& types);

/// With real rounding on the CPU, and with every value observed unless `onlyOutputs`.
Result<RunResult> runForReal(const TypedGraph& types, const NamedTensors& inputs,
                             const RunSettings& settings, const Context& context,
                             bool onlyOutputs = false);

} // namespace fixpoint
