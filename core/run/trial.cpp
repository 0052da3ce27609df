#include "core/run/trial.h"

#include "core/infer/analysis.h"
#include "core/run/comparison.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

using Verdict = Trial::Verdict;

/// The bindings that `after` has a use for, and the numbers that `before` has for its open axes.
Bindings sizesForBoth(const Model& before, const ModelIndex& after, Bindings bindings)
{
    const InputSizes sizes(after, {});
    std::erase_if(bindings, [&](const auto& binding) { return !sizes.find(binding.first); });
    bindings.merge(sizesFixedBy(before, after));
    return bindings;
}

bool drawsRandomNumbers(const TypedGraph& types)
{
    return std::ranges::any_of(types.order(), [&](SiteId site) {
        // Such as Dropout, which does nothing outside of training.
        const Traits& traits = traitsOf(types.at(site).op);
        return traits.purity == Purity::Random && !traits.isNoOp;
    });
}

struct Run {
    TypedGraph types;
    NamedTensors inputs;
    Result<NamedTensors> outputs;
};

Run runWith(const Model& model, const Bindings& bindings, const NamedTensors& given,
            const Context& context)
{
    auto [types, inputs, result] = runOnSamples(
        model, bindings, given, 0, [&](const TypedGraph& /*types*/, const NamedTensors& tried) {
            return run(model, {tried}, context);
        });
    return {std::move(types), std::move(inputs),
            result.transform([](const RunResult& kept) { return kept.outputs; })};
}

/// Whether the run failed for want of something in ONNX Runtime, rather than in the model.
bool isBeyondRuntime(const Run& run)
{
    constexpr std::array phrases{"Could not find an implementation", "only *guarantees* support",
                                 "Unsupported model IR version", "fixpoint-runner"};
    const std::string& message = run.outputs.error().message;
    return std::ranges::contains(run.types.problems(), ProblemKind::UnknownOperator,
                                 &Problem::kind) ||
           std::ranges::any_of(phrases,
                               [&](const char* phrase) { return message.contains(phrase); });
}

/// `expected` goes by the names of the outputs of `run`.
Trial compareOutputs(const Run& run, const NamedTensors& expected, double tolerance,
                     std::string_view occasion)
{
    if (drawsRandomNumbers(run.types))
        return {Verdict::NotCompared,
                "The result runs. It draws random numbers, so nothing is compared."};
    std::optional<double> worst;
    for (const auto& [name, wanted] : expected) {
        const auto found = run.outputs->find(name);
        if (found == run.outputs->end() || (isAllNaN(wanted) && isAllNaN(found->second)))
            continue;
        if (const auto how = differenceOf(found->second, wanted, tolerance))
            return {Verdict::Differs,
                    fmt::format("{}, the output {} differs: {}.", occasion, inQuotes(name), *how)};
        const auto [error, largest] = deviationOf(found->second, wanted).value_or(Deviation{});
        worst = std::max(worst.value_or(0), error == 0 ? 0 : static_cast<double>(error / largest));
    }
    if (!worst)
        return {Verdict::NotCompared, "The result runs, but has no output to compare."};
    constexpr double leastPercent = 0.0001;
    std::string sentence =
        *worst == 0
            ? fmt::format("{}, the outputs are the same.", occasion)
            : fmt::format("{}, the outputs differ by up to {:.2g}% of their largest element.",
                          occasion, std::max(*worst * 100, leastPercent));
    if (computesInNarrowFloats(run.types))
        sentence += " A CPU rounds float16 less often than a GPU does.";
    return {Verdict::Same, sentence};
}

Trial compareWithModel(const Run& run, const Model& other, std::string_view occasion,
                       const Context& context)
{
    const Model& model = run.types.model();
    const NamedTensors shared = inputsFor(other, run.types.index(), run.inputs);
    const Result<Run> source = attempt([&] { return runWith(other, {}, shared, context); });
    const bool sourceRuns = source && source->outputs;
    if (!run.outputs)
        return {sourceRuns ? Verdict::Fails : Verdict::NotCompared,
                fmt::format("{} {}",
                            sourceRuns ? "The original runs, but the result does not."
                                       : "Neither model runs.",
                            run.outputs.error().message)};
    if (!sourceRuns)
        return {Verdict::NotCompared, "The result runs; the original does not, on these inputs."};
    if (shared.size() < run.inputs.size())
        return {Verdict::NotCompared,
                "The result runs. It has new inputs, so nothing is compared."};
    NamedTensors expected;
    for (std::size_t position = 0; const Declaration& output : *model.main().outputs) {
        if (const Tensor* partner = partnerOfOutput(model, position++, other, *source->outputs))
            expected[model.values[output.value].name] = *partner;
    }
    return compareOutputs(run, expected,
                          std::max(toleranceFor(source->types), toleranceFor(run.types)), occasion);
}

Trial runAndCompare(const Model& model, const Reference& reference, Bindings bindings,
                    const Context& context)
{
    bindings =
        sizesForBoth(reference.model.value_or(model), ModelIndex(model), std::move(bindings));
    const bool hasInputs = !reference.inputs.empty();
    const Run run = runWith(model, hasInputs ? Bindings() : bindings, reference.inputs, context);
    const std::string_view occasion = hasInputs ? "On the given inputs" : "On random inputs";
    if (reference.model) {
        Trial trial = compareWithModel(run, *reference.model, occasion, context);
        const auto cleared = withFlagsCleared(run.inputs, reference.inputs);
        if (trial.verdict != Verdict::Same || !cleared)
            return trial;
        Trial second = compareWithModel(runWith(model, {}, *cleared, context), *reference.model,
                                        "With the bool inputs false", context);
        return second.isBad() ? second : trial;
    }
    if (!run.outputs && isBeyondRuntime(run))
        refuse("{}", run.outputs.error().message);
    if (!run.outputs)
        return {Verdict::Fails,
                fmt::format("{}, the result fails. {}", occasion, run.outputs.error().message)};
    if (reference.outputs.empty())
        return {Verdict::NotCompared, fmt::format("{}, the result runs.", occasion)};
    return compareOutputs(run, reference.outputs, toleranceFor(run.types), occasion);
}

} // namespace

Result<> checkReference(const Model& model, const Reference& reference)
{
    const auto lists = [&](std::span<const Declaration> ports, std::string_view name) {
        return std::ranges::any_of(
            ports, [&](const Declaration& port) { return model.values[port.value].name == name; });
    };
    for (const std::string& name : reference.inputs | std::views::keys) {
        if (!lists(*model.main().inputs, name))
            return failure("The model has no input called {}", inQuotes(name));
    }
    for (const std::string& name : reference.outputs | std::views::keys) {
        if (!lists(*model.main().outputs, name))
            return failure("The model has no output called {}", inQuotes(name));
    }
    if (reference.outputs.empty())
        return {};
    const ModelIndex index(model);
    for (const Declaration& input : *model.main().inputs) {
        const std::string& name = model.values[input.value].name;
        if (!index.initializerOf(input.value) && !reference.inputs.contains(name))
            return failure("The expected outputs need a file for the input {}", inQuotes(name));
    }
    return {};
}

Trial tryAgainst(const Model& model, const Reference& reference, Bindings bindings,
                 const Context& context)
{
    const Result<Trial> trial =
        attempt([&] { return runAndCompare(model, reference, std::move(bindings), context); });
    return trial ? *trial
                 : Trial{Verdict::NotCompared, "The result was not run. " + trial.error().message};
}

} // namespace fixpoint
