#include "core/analysis/numbers/verify.h"

#include "core/infer/analysis.h"
#include "core/run/comparison.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <future>
#include <ranges>

namespace fixpoint {
namespace {

constexpr double largestHalf = 65504;

/// Holds real types against inferred ones. A size that depends on data takes its first real value.
class TypeCheck {
public:
    bool agrees(const Type& inferred, const Type& real)
    {
        if (inferred.dtype != DType::Unknown && inferred.dtype != real.dtype)
            return false;
        const auto fits = [&](Dim claim, Dim fact) { return agrees(claim, fact); };
        if (inferred.shape && !std::ranges::equal(*inferred.shape, *real.shape, fits))
            return false;
        return !inferred.contents || !real.contents || isFloat(real.dtype) ||
               std::ranges::equal(*inferred.contents, *real.contents, fits, &Element::value,
                                  &Element::value);
    }

private:
    bool agrees(Dim claim, Dim fact)
    {
        if (claim.symbol())
            sizes_.try_emplace(claim.symbol(), fact);
        const Dim number = substitute(claim, [&](const Symbol& symbol) {
            const auto found = sizes_.find(&symbol);
            return found == sizes_.end() ? std::nullopt : std::optional(found->second);
        });
        return !number.isNumber() || !fact.isNumber() || number == fact;
    }

    std::map<const Symbol*, Dim> sizes_;
};

double magnitudeOf(const Statistics& statistics)
{
    return statistics.infinities > 0 ? HUGE_VAL : std::max(-statistics.least, statistics.greatest);
}

/// A mask of the lowest float is at the edge of the range on purpose, and so is what it is added
/// to.
void findOverflows(const KeptRun& run, Verification& verification)
{
    constexpr double edge = 65000;
    constexpr double wideEdge = 1e30;
    const ModelIndex& index = run.types.index();
    std::unordered_map<ValueId, double> magnitudes;
    const auto isAtEdge = [&](ValueId input) {
        if (input && !magnitudes.contains(input) && !index.definition(input).producer) {
            const std::optional<Tensor> tensor = run.tensorOf(input);
            if (tensor && tensor->dtype == DType::Float16)
                magnitudes[input] = magnitudeOf(statisticsOf(*tensor).value_or(Statistics{}));
        }
        return magnitudes[input] >= edge;
    };
    for (const auto& [value, real, inferred, agrees, statistics] : verification.values) {
        if (statistics && real.dtype == DType::Float32 && magnitudeOf(*statistics) > wideEdge)
            magnitudes[value] = HUGE_VAL;
        if (!statistics || (real.dtype != DType::Float16 && real.dtype != DType::BFloat16))
            continue;
        const NodeId node = index.definition(value).producer;
        const double magnitude = magnitudes[value] = magnitudeOf(*statistics);
        if (magnitude < largestHalf / 4 || index.isStoredConstant(value) ||
            std::ranges::any_of(index.ports().inputs(node), isAtEdge))
            continue;
        if (statistics->infinities > 0 && !verification.firstOverflow)
            verification.firstOverflow = node;
        else if (real.dtype == DType::Float16 && magnitude < edge)
            verification.nearOverflow.push_back(value);
    }
}

void observe(const KeptRun& run, Verification& verification)
{
    TypeCheck check;
    for (const auto& [value, inferred] : computedValues(run.types)) {
        const Tensor* tensor = run.result.last(value);
        if (!tensor)
            continue;
        const Type real = typeWithContents(*tensor);
        // Elsewhere a name may stand for another size in each trip.
        const bool isChecked =
            run.types.model().values[value].graph == Model::mainGraph && !inferred.isContainer();
        ObservedValue& observed = verification.values.emplace_back(
            value, real, inferred, !isChecked || check.agrees(inferred, real));
        if (const auto statistics = statisticsOf(*tensor))
            observed.statistics = *statistics;
        if (!verification.firstNaN && observed.statistics && observed.statistics->nans > 0)
            verification.firstNaN = run.types.index().definition(value).producer;
    }
    findOverflows(run, verification);
    if (run.result.dropped > 0)
        verification.notes.push_back(
            fmt::format("The elements of {} did not fit the budget on disk.",
                        counted(run.result.dropped, "tensor")));
}

/// Its outputs, and the inner values that a part of it has as outputs.
NamedTensors expectedOf(const KeptRun& other, const NamedTensors& results)
{
    NamedTensors expected = other.result.outputs;
    for (const std::string& name : results | std::views::keys) {
        if (const Tensor* inner = other.result.last(other.types.index().findValue(name)))
            expected.try_emplace(name, *inner);
    }
    return expected;
}

void compareOutputs(const KeptRun& run, const Model& other, const NamedTensors& expected,
                    Verification& verification)
{
    const Model& model = run.types.model();
    const NamedTensors& results = run.result.outputs;
    const double tolerance = verification.tolerance;
    const std::vector<Declaration>& outputs = *model.main().outputs;
    for (std::size_t position = 0; position < outputs.size(); ++position) {
        const std::string& name = model.values[outputs[position].value].name;
        const Tensor* partner = partnerOfOutput(model, position, other, expected);
        if (!partner || !results.contains(name)) {
            verification.notes.push_back(
                fmt::format("The output {} was not compared: it is {}", inQuotes(name),
                            results.contains(name) ? "not in the other model" : "not a tensor"));
            continue;
        }
        if (isAllNaN(*partner) && isAllNaN(results.at(name))) {
            verification.notes.push_back(fmt::format(
                "The output {} was not compared: it is all NaN in both models", inQuotes(name)));
            continue;
        }
        verification.wasCompared = true;
        if (auto how = differenceOf(results.at(name), *partner, tolerance))
            verification.differingOutputs.push_back({name, std::move(*how)});
    }
}

/// An array that belongs to an inner value counts as an output.
void compareArrays(const KeptRun& run, const NamedTensors& arrays, Verification& verification)
{
    for (const auto& [name, array] : arrays) {
        // An array with an output's name and shape is that output's, whatever else is like it.
        if (const auto output = run.result.outputs.find(name);
            output != run.result.outputs.end() && output->second.dims == array.dims) {
            verification.wasCompared = true;
            if (auto how = differenceOf(output->second, array, verification.tolerance))
                verification.differingOutputs.push_back({name, std::move(*how)});
            continue;
        }
        const ValueDrift* nearest = nullptr;
        for (const ValueDrift& each : verification.drift.values) {
            if (each.partner == name && (!nearest || each.error <= nearest->error))
                nearest = &each;
        }
        if (!nearest && !run.inputs.contains(name))
            verification.notes.push_back(
                fmt::format("No value is like the array {}.", inQuotes(name)));
        verification.wasCompared = verification.wasCompared || nearest;
        if (nearest && nearest->error > verification.tolerance)
            verification.differingOutputs.push_back(
                {run.types.model().values[nearest->value].name,
                 fmt::format("by {} from the array {}", asPercent(nearest->error),
                             inQuotes(name))});
    }
}

/// Observing a value keeps a runtime from fusing its node, so the fused graph itself is run.
Model asRuntimeRunsIt(const Model& model, RunSettings& settings, const Context& context)
{
    if (settings.optimisation == Optimisation::None)
        return model;
    Model optimised = orRefuse(optimisedByRuntime(model, settings, context));
    settings.optimisation = Optimisation::None;
    return optimised;
}

KeptRun keptRunOf(const Model& model, const Bindings& bindings, const NamedTensors& given,
                  std::uint64_t seed, const RunSettings& settings, const Context& context)
{
    auto [types, inputs, result] = runOnSamples(
        model, bindings, given, seed, [&](const TypedGraph& bound, const NamedTensors& tried) {
            return runForReal(bound, tried, settings, context);
        });
    return {std::move(types), std::move(inputs), orRefuse(std::move(result))};
}

/// Both sides get the same tokens, and each its own cache.
NamedTensors nextInputsOfOther(const KeptRun& other, const KeptRun& own)
{
    NamedTensors outputs = other.result.outputs;
    if (own.result.outputs.contains("logits"))
        outputs["logits"] = own.result.outputs.at("logits");
    return orRefuse(nextInputs(other.inputs, outputs));
}

/// Where each side draws inputs that the other lacks, their outputs differ for no fault.
void requireAllInputs(const Model& other, const NamedTensors& shared)
{
    const ModelIndex index(other);
    for (const Declaration& input : *other.main().inputs) {
        const std::string& name = other.values[input.value].name;
        if (!shared.contains(name) && !index.initializerOf(input.value))
            refuse("It needs {}, and this one has other inputs instead.", inQuotes(name));
    }
}

struct Runs {
    KeptRun own;
    /// An empty error where there is no other side.
    Result<KeptRun> other = std::unexpected(Error{});
};

Runs runBoth(const Model& model, const VerifyOptions& options, const Context& context)
{
    Bindings bindings = options.bindings;
    if (options.against && options.inputs.empty())
        bindings.merge(sizesFixedBy(*options.against, ModelIndex(model)));
    Runs runs{keptRunOf(model, bindings, options.inputs, options.seed, options.settings, context)};
    RunSettings settings = options.otherSettings.value_or(options.settings);
    const auto runOther = [&](const Model& other, const NamedTensors& inputs) {
        return keptRunOf(other, {}, inputs, options.seed, settings, context);
    };
    if (options.against || options.otherSettings) {
        runs.other = attempt([&] {
            const Model other = asRuntimeRunsIt(options.against.value_or(model), settings, context);
            const NamedTensors shared = inputsFor(other, runs.own.types.index(), runs.own.inputs);
            if (shared.size() < runs.own.inputs.size())
                requireAllInputs(other, shared);
            return runOther(other, shared);
        });
    }
    for (int step = 1; step < options.steps; ++step) {
        context.progress(static_cast<double>(step) / options.steps);
        runs.other = runs.other.and_then([&](const KeptRun& last) {
            return attempt(
                [&] { return runOther(last.types.model(), nextInputsOfOther(last, runs.own)); });
        });
        runs.own =
            keptRunOf(model, {}, orRefuse(nextInputs(runs.own.inputs, runs.own.result.outputs)),
                      options.seed, options.settings, context);
    }
    return runs;
}

void compare(Result<KeptRun> other, const VerifyOptions& options, Verification& verification,
             const Context& context)
{
    const KeptRun& run = *verification.run;
    verification.tolerance = options.tolerance.value_or(
        std::max(toleranceFor(run.types), other ? toleranceFor(other->types) : 0));
    if (!options.arrays.empty()) {
        verification.drift =
            driftBetween(run, Counterparts(options.arrays), verification.tolerance, context);
        compareArrays(run, options.arrays, verification);
    } else if (other) {
        verification.otherRun = std::make_shared<const KeptRun>(std::move(*other));
        const KeptRun& kept = *verification.otherRun;
        compareOutputs(run, kept.types.model(), expectedOf(kept, run.result.outputs), verification);
        verification.drift = driftBetween(run, Counterparts(kept), verification.tolerance, context);
    } else {
        verification.notes.push_back(
            "Nothing is compared, since the other model does not run on these inputs. " +
            other.error().message);
    }
    Drift& drift = verification.drift;
    if (verification.differingOutputs.empty())
        drift.origin = {};
    else if (const ValueDrift* witness = drift.find(drift.witness))
        verification.firstDifference = {
            run.types.model().values[drift.witness].name,
            fmt::format("by {} from {}", asPercent(witness->error), inQuotes(witness->partner))};
}

Result<Verification> verifyOnce(const Model& model, const VerifyOptions& options,
                                const Context& context)
{
    return attempt([&] {
        std::future<Result<>> loading = std::async(std::launch::async, [&] {
            RunSettings defaults = options.settings;
            defaults.optimisation = Optimisation::All;
            return options.loadsByDefault ? loadInRuntime(model, defaults, context) : Result<>();
        });
        auto [own, other] = runBoth(model, options, context);
        Verification verification{own.types.options().bindings};
        verification.run = std::make_shared<const KeptRun>(std::move(own));
        observe(*verification.run, verification);
        verification.hasOtherModel =
            options.against || options.otherSettings || !options.arrays.empty();
        if (verification.hasOtherModel)
            compare(std::move(other), options, verification, context);
        if (const Result<> loaded = loading.get(); !loaded)
            verification.loadFailure = loaded.error().message;
        return verification;
    });
}

} // namespace

std::size_t Verification::disagreements() const
{
    return static_cast<std::size_t>(std::ranges::count(values, false, &ObservedValue::agrees));
}

bool Verification::passed() const
{
    return disagreements() == 0 && differingOutputs.empty() && !loadFailure &&
           (wasCompared || !hasOtherModel);
}

Result<Verification> verify(const Model& model, const VerifyOptions& options,
                            const Context& context)
{
    Result<Verification> first = verifyOnce(model, options, context);
    if (!first || !first->passed() || !options.against || options.steps > 1)
        return first;
    const auto cleared = withFlagsCleared(first->run->inputs, options.inputs);
    if (!cleared)
        return first;
    VerifyOptions again = options;
    again.inputs = *cleared;
    again.loadsByDefault = false;
    Result<Verification> second = verifyOnce(model, again, context);
    if (second && !second->differingOutputs.empty()) {
        second->notes.emplace_back("The bool inputs are false here. With true, the outputs agree.");
        return second;
    }
    if (!second || !second->wasCompared)
        first->notes.emplace_back("Nothing could be compared with the bool inputs false.");
    return first;
}

} // namespace fixpoint
