#include "core/analysis/numbers/verify.h"

#include "core/analysis/numbers/inner_arrays.h"
#include "core/compare/pairing.h"
#include "core/ir/port_roles.h"
#include "core/run/run_files.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <future>
#include <ranges>

namespace fixpoint {
namespace {

constexpr double largestHalf = 65504;
/// Other inputs may well make a value this much larger.
constexpr double headroom = 4;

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
        if (magnitude < largestHalf / headroom || index.isStoredConstant(value) ||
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

KeptRun lastStepOf(const Model& model, const Bindings& bindings, const VerifyOptions& options,
                   const Context& context)
{
    KeptRun run =
        keptRunOf(model, bindings, options.inputs, options.seed, options.settings, context);
    for (int step = 1; step < options.steps; ++step) {
        context.progress(static_cast<double>(step) / options.steps);
        run = keptRunOf(model, {}, orRefuse(nextInputs(run.inputs, run.result.outputs)),
                        options.seed, options.settings, context);
    }
    return run;
}

Result<KeptRun> runOn(const Model& model, const NamedTensors& inputs, const RunSettings& settings,
                      const Context& context)
{
    return attempt([&] { return keptRunOf(model, {}, inputs, 0, settings, context); });
}

NamedTensors inputsOfOther(const Pairing& pairing, const KeptRun& own)
{
    NamedTensors inputs = pairing.other.given;
    for (const ValuePair& pair : pairing.ports.inputs) {
        const auto input = own.inputs.find(pairing.own.nameOf(pair.own));
        if (input != own.inputs.end())
            inputs[pairing.other.nameOf(pair.other)] =
                convertedInput(input->second, pairing.other.types.type(pair.other).dtype);
    }
    return inputs;
}

/// Both sides, on the inputs that the judge has ended with, if it has run any.
void keepRuns(const Model& model, const VerifyOptions& options, Verification& verification,
              const Context& context)
{
    const std::optional<TrialInputs> inputs =
        verification.judgement ? verification.judgement->inputs : std::nullopt;
    Result<Pairing> pairing = std::unexpected(Error{});
    if (options.against && options.arrays.empty())
        pairing = attempt([&] { return Pairing(model, options); });
    // A pairing has seeds for the random nodes.
    const Model& own = pairing ? pairing->own.types.model() : model;
    const auto runOther = [&](const NamedTensors& given) {
        return runOn(pairing->other.types.model(), given, pairing->other.settings,
                     {context.runner, context.stop});
    };
    std::future<Result<KeptRun>> other;
    if (pairing && inputs)
        other = std::async(std::launch::async, runOther, inputs->other);
    Result<KeptRun> run = std::unexpected(Error{});
    if (inputs)
        run = runOn(own, inputs->own, options.settings, context);
    if (!run) {
        other = {};
        run = lastStepOf(own, pairing ? pairing->own.types.options().bindings : options.bindings,
                         withFirstSample(own, options, context), context);
    }
    verification.run = std::make_shared<const KeptRun>(std::move(*run));
    if (!pairing)
        return;
    if (Result<KeptRun> kept =
            other.valid() ? other.get() : runOther(inputsOfOther(*pairing, *verification.run)))
        verification.otherRun = std::make_shared<const KeptRun>(std::move(*kept));
}

void findOrigin(const VerifyOptions& options, Verification& verification, const Context& context)
{
    const KeptRun& run = *verification.run;
    const Judgement& judgement = verification.judgement.value();
    const double tolerance = verification.tolerance();
    if (!options.arrays.empty()) {
        const Counterparts arrays(options.arrays);
        verification.drift = driftBetween(run, arrays, tolerance, context);
        weighInnerArrays(arrays, options, verification);
    } else if (verification.otherRun) {
        verification.drift =
            driftBetween(run, Counterparts(*verification.otherRun), tolerance, context);
    }
    if (std::ranges::none_of(judgement.outputs, [](const OutputVerdict& output) {
            return output.ground == Ground::Numbers || output.ground == Ground::Noise;
        }))
        return;
    verification.origin =
        testOrigins(run, verification.drift, tolerance, options.settings, context);
    const ValueDrift* witness =
        verification.origin ? verification.drift.find(verification.origin->witness) : nullptr;
    if (witness && verification.otherRun)
        verification.origin->node =
            originInside(run, verification.origin->node, *verification.otherRun, witness->partner,
                         tolerance, context);
    else if (witness)
        verification.module = moduleOf(*witness, run.types.index());
}

std::optional<std::string> outputWithNaN(const KeptRun& run, const NamedTensors& given)
{
    const auto isMadeUpFloat = [&](const auto& input) {
        return !given.contains(input.first) && isFloat(input.second.dtype) &&
               roleOfPort(input.first) != PortRole::Cache;
    };
    if (given.empty() || std::ranges::any_of(run.inputs, isMadeUpFloat))
        return std::nullopt;
    for (const auto& [name, tensor] : run.result.outputs) {
        if (isFloat(tensor.dtype) && statisticsOf(tensor).value_or(Statistics{}).nans > 0)
            return name;
    }
    return std::nullopt;
}

} // namespace

std::size_t Verification::disagreements() const
{
    return static_cast<std::size_t>(std::ranges::count(values, false, &ObservedValue::agrees));
}

double Verification::tolerance() const
{
    const double widest = judgement ? judgement->tolerance() : 0;
    return widest > 0 ? widest : toleranceOf(DType::Float32);
}

bool Verification::hasFailed() const
{
    return hasFailedAlone() || (judgement && judgement->verdict() == Verdict::Differs);
}

bool Verification::hasFailedAlone() const
{
    return disagreements() > 0 || loadFailure || outputWithNaN;
}

bool Verification::passed() const
{
    return !hasFailed() && (!judgement || judgement->verdict() == Verdict::Same);
}

Result<Verification> verify(const Model& model, const VerifyOptions& given, const Context& context)
{
    return attempt([&] {
        std::future<Result<>> loading = std::async(std::launch::async, [&] {
            RunSettings defaults = given.settings;
            defaults.optimisation = Optimisation::All;
            return given.loadsByDefault
                       ? loadInRuntime(model, defaults, {context.runner, context.stop})
                       : Result<>();
        });
        Verification verification;
        const Result<VerifyOptions> both =
            attempt([&] { return withOtherModel(model, given, context); });
        VerifyOptions options = both.value_or(given);
        options.loadsByDefault = false;
        if (!both)
            verification.judgement = Judgement{Ground::NotRun, both.error().message + "."};
        else if (options.hasReference())
            verification.judgement = judge(model, options, context.part(0, 0.5));
        keepRuns(model, options, verification, context.part(0.5, 0.8));
        verification.sizes = verification.run->types.options().bindings;
        observe(*verification.run, verification);
        verification.outputWithNaN = outputWithNaN(
            *verification.run, options.samples ? verification.run->inputs : options.inputs);
        if (verification.judgement)
            findOrigin(options, verification, context.part(0.8, 1));
        if (model.header->irVersion > newestRunIrVersion)
            verification.notes.push_back(
                fmt::format("It was run as IR version {0}. ONNX Runtime up to 1.32 refuses the "
                            "file's own, {1}; "
                            "Change the Opset, or set_opset --ir-version {0}, lowers it.",
                            newestRunIrVersion, *model.header->irVersion));
        if (const Result<> loaded = loading.get(); !loaded)
            verification.loadFailure = loaded.error().message;
        return verification;
    });
}

} // namespace fixpoint
