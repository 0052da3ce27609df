#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/run/runner.h"

namespace fixpoint {

/// Inference cannot see all that a kernel demands, so inputs are tried in several styles.
struct SampleStyle {
    /// Whether the first open size is 1, and masks have no padding.
    bool isPlain = false;
    /// The size of every open axis but a first one; 0 for small sizes that all differ.
    std::int64_t length = 0;
};

/// The most revealing first.
inline constexpr std::array<SampleStyle, 3> sampleStyles{{{}, {true}, {true, 512}}};

/// The sizes to run a model at: the given ones, those of the given tensors, and for the rest small
/// ones that the model accepts.
Result<Bindings> sampleSizes(const Model& model, Bindings bindings, const NamedTensors& given,
                             SampleStyle style = {});

/// The given tensors and, for the other inputs, seeded ones: normal floats, indices that are in
/// range, positions that count up, and masks with padding. `types` must be inferred with every
/// size bound.
Result<NamedTensors> sampleInputs(const TypedGraph& types, NamedTensors given, std::uint64_t seed,
                                  SampleStyle style = {});

/// A sampled flag, a single bool, is true, and so tries one branch only. These are the same inputs
/// with the flags false, or nothing where all flags were given.
std::optional<NamedTensors> withFlagsCleared(NamedTensors sampled, const NamedTensors& given);

struct SampledRun {
    /// With every size bound.
    TypedGraph types;
    NamedTensors inputs;
    Result<RunResult> result;
};

using RunOn = std::function<Result<RunResult>(const TypedGraph& types, const NamedTensors& inputs)>;

/// Tries the styles until one runs, or else gives the first. Throws a Refusal where there can be
/// no inputs.
SampledRun runOnSamples(const Model& model, const Bindings& bindings, const NamedTensors& given,
                        std::uint64_t seed, const RunOn& runOn);

/// The inputs of a model's next step: its caches and states from these outputs, the likeliest
/// token, the next position and a longer mask. Fails where no output feeds an input.
Result<NamedTensors> nextInputs(NamedTensors inputs, const NamedTensors& outputs);

} // namespace fixpoint
