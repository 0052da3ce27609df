#include "core/compare/arrays.h"

#include "core/compare/assessment.h"
#include "core/compare/data_flow.h"
#include "core/compare/kept_run.h"
#include "core/compare/measure.h"
#include "core/compare/rounding.h"
#include "core/infer/analysis.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"

#include <ranges>

namespace fixpoint {
namespace {

class ArrayJudge {
public:
    ArrayJudge(KeptRun run, const VerifyOptions& options, const Context& context)
        : run_(std::move(run)),
          options_(options),
          context_(context),
          tolerances_(tolerancesOf(run_.types, [](ValueId) { return false; }))
    {
    }

    std::optional<OutputVerdict> verdictOn(ValueId output)
    {
        const std::string& name = run_.types.model().values[output].name;
        const std::vector<Tensor> actual = run_.tripsOf(output);
        const Tensor* named = arrayNamed(options_.arrays, name);
        if (!named && options_.ports.outputsMayChange)
            return std::nullopt;
        if (const Tensor* array = named ? named : nearestArray(actual)) {
            Assessment result = assessed(output, actual, *array);
            if (result.verdict() == Verdict::Same && !result.hasNumbers)
                return OutputVerdict{name, Ground::Unshown,
                                     fmt::format("The output {} has no number.", inQuotes(name))};
            if (named || (result.verdict() == Verdict::Same && result.isTelling))
                return result;
        }
        return OutputVerdict{
            name, Ground::NotRun,
            fmt::format("No array has the name or the numbers of the output {}.", inQuotes(name))};
    }

private:
    const Tensor* nearestArray(std::span<const Tensor> actual) const
    {
        const Tensor* nearest = nullptr;
        double least = HUGE_VAL;
        for (const Tensor& array : options_.arrays | std::views::values) {
            if (const double error = errorBetween(actual, {&array, 1}); error < least) {
                nearest = &array;
                least = error;
            }
        }
        return nearest;
    }

    Assessment assessed(ValueId output, const std::vector<Tensor>& actual, Tensor array)
    {
        // NumPy's integers are as wide as its platform likes.
        if (actual.size() == 1 && isInteger(actual.front().dtype) && isInteger(array.dtype))
            array = orRefuse(castTensor(array, actual.front().dtype));
        const double narrowest = std::max(
            {tolerances_.at(output), toleranceOf(array.dtype), toleranceOf(DType::Float32)});
        const bool isNarrow = narrowest >= toleranceOf(DType::Float16);
        const Reading reading{"against the arrays", TrialKind::Ordinary, actual, {array}, [&] {
                                  return noiseOf(output);
                              }};
        const std::string& name = run_.types.model().values[output].name;
        Assessment result =
            assess("the output " + inQuotes(name), {&reading, 1},
                   {options_.tolerance.value_or(narrowest), options_.tolerance || isNarrow});
        result.name = name;
        return result;
    }

    double noiseOf(ValueId output)
    {
        const TypedGraph& types = run_.types;
        if (!noisy_) {
            const Model model =
                withNoise(types, dependantsOf(types, requiredInputsOf(types.index())),
                          noiseShareFor(toleranceOf(DType::Float32)));
            noisy_ = run(model, {run_.inputs, {}, options_.settings}, context_);
        }
        if (!*noisy_)
            return 0;
        return errorBetween(tensorsOf(output, types.index(), run_.inputs, **noisy_),
                            run_.tripsOf(output));
    }

    KeptRun run_;
    const VerifyOptions& options_;
    const Context& context_;
    std::unordered_map<ValueId, double> tolerances_;
    std::optional<Result<RunResult>> noisy_;
};

} // namespace

Judgement judgeByArrays(const Model& model, const VerifyOptions& options, const Context& context)
{
    const auto runOn = [&](const TypedGraph& types, const NamedTensors& inputs) {
        return runForReal(types, {{inputs}, {}, options.settings}, context).front();
    };
    SampledRun sampled = runOnSamples(model, options.bindings, options.inputs, options.seed, runOn);
    for (int step = 1; step < options.steps && sampled.result; ++step) {
        const NamedTensors next = orRefuse(nextInputs(sampled.inputs, sampled.result->outputs));
        sampled = runOnSamples(model, {}, next, options.seed, runOn);
    }
    auto& [types, inputs, result] = sampled;
    if (!result && isBeyondRuntime(result.error(), model, options.settings, context))
        refuse("{}", result.error().message);
    if (!result)
        return {Ground::Fails, "It does not run. " + result.error().message};
    Judgement judgement{.reason = "It runs, but there is nothing to compare it with.",
                        .inputs = TrialInputs{inputs},
                        .hasRun = true,
                        .runtime = result->runtime};
    if (options.arrays.empty())
        return judgement;
    ArrayJudge judge({std::move(types), std::move(inputs), std::move(*result)}, options, context);
    for (const Declaration& output : *model.main().outputs) {
        if (std::optional<OutputVerdict> verdict = judge.verdictOn(output.value))
            judgement.outputs.push_back(std::move(*verdict));
    }
    judgement.sumUp(1);
    return judgement;
}

const Tensor* arrayNamed(const NamedTensors& arrays, std::string_view name)
{
    auto found = arrays.find(name);
    if (found == arrays.end() && name.starts_with('/'))
        found = arrays.find(name.substr(1));
    return found == arrays.end() ? nullptr : &found->second;
}

} // namespace fixpoint
