#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/run/runner.h"

namespace fixpoint {

/// What a run has of an input, a constant or a computed value: one tensor for each trip or item.
std::vector<Tensor> tensorsOf(ValueId value, const ModelIndex& index, const NamedTensors& inputs,
                              const RunResult& result);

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
Observed computedValues(const TypedGraph& types);

/// With real rounding on the CPU.
std::vector<Result<RunResult>> runForReal(const TypedGraph& types, const RunSeries& series,
                                          const Context& context);

/// Keeps every value. Inputs that are not given are made up. Throws a Refusal where it cannot run.
KeptRun keptRunOf(const Model& model, const Bindings& bindings, const NamedTensors& given,
                  std::uint64_t seed, const RunSettings& settings, const Context& context);

} // namespace fixpoint
