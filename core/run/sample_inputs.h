#pragma once

#include "core/run/input_uses.h"
#include "core/run/runner.h"

namespace fixpoint {

/// One way to make up inputs.
struct SampleStyle {
    enum class Sizes {
        Distinct, ///< small, and all different
        Single,   ///< the same with a batch of 1
        Long,     ///< a batch of 1, and some hundred along every other axis
        Least,    ///< 1, or the least that the model accepts, with an empty cache
        Larger,   ///< a batch of 1, and others than in Distinct
        Prompt,   ///< as Single, with an empty cache
    };
    enum class Fill {
        Padded,        ///< normal floats, masks with padding, true flags, other integers 1
        PaddedInFront, ///< the same with the padding first, so that some tokens attend to nothing
        Plain,         ///< the same without padding
        Positive,      ///< the same with floats from 0 to 1
        Varied,        ///< masks with holes, bools at random, positions that start later
        Counts,        ///< the same, and integers of no known use vary too
    };

    Sizes sizes = Sizes::Distinct;
    Fill fill = Fill::Padded;
    /// For floats, and for integers of no known use.
    double scale = 1;
    /// Whether inputs of a few elements keep a usual size, since they may set that of a result.
    bool sparesParameters = false;
};

/// Inference cannot see all that a kernel demands, so these are tried in turn until one runs.
inline constexpr std::array<SampleStyle, 3> sampleStyles{
    {{},
     {SampleStyle::Sizes::Single, SampleStyle::Fill::Plain},
     {SampleStyle::Sizes::Long, SampleStyle::Fill::Plain}}};

/// The sizes to run a model at: the given ones, those of the given tensors, and for the rest small
/// ones that the model accepts.
Result<Bindings> sampleSizes(const Model& model, Bindings bindings, const NamedTensors& given,
                             SampleStyle style = {});

/// The given tensors and, for the other inputs, seeded ones that suit their use, here and in
/// `furtherUses`. `types` must be inferred with every size bound.
Result<NamedTensors> sampleInputs(const TypedGraph& types, NamedTensors given, std::uint64_t seed,
                                  SampleStyle style = {}, const InputUses& furtherUses = {});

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
