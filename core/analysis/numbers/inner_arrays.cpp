#include "core/analysis/numbers/inner_arrays.h"

#include "core/compare/arrays.h"
#include "core/compare/data_flow.h"
#include "core/support/text.h"
#include "core/tensor/tensor_statistics.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

/// The arrays that are like no value of the run.
std::vector<const Counterpart*> strayArrays(const Counterparts& arrays,
                                            const Verification& verification)
{
    const std::set<std::string> taken(
        std::from_range, verification.drift.values | std::views::transform(&ValueDrift::partner));
    const KeptRun& run = *verification.run;
    std::vector<const Counterpart*> strays;
    for (const Counterpart& array : arrays.all()) {
        const bool isInput =
            std::ranges::any_of(run.inputs | std::views::values, [&](const Tensor& input) {
                return sameTensor(input, array.tensor);
            });
        if (!taken.contains(array.name) && !isInput && !run.result.outputs.contains(array.name))
            strays.push_back(&array);
    }
    return strays;
}

std::string noteOn(std::span<const Counterpart* const> strays)
{
    constexpr std::size_t mostNamed = 5;
    std::vector<std::string> names;
    for (const Counterpart* array : strays) {
        names.push_back(inQuotes(array->name));
        names.append_range(array->aliases | std::views::transform(inQuotes));
    }
    return fmt::format(
        "No value is like the array{} {}{}.", names.size() > 1 ? "s" : "",
        fmt::join(names | std::views::take(mostNamed), ", "),
        names.size() > mostNamed ? " and " + counted(names.size() - mostNamed, "other") : "");
}

std::string differenceAt(const ValueDrift& drift, const Model& model)
{
    return fmt::format("The value {} differs by {} from the array {}.",
                       inQuotes(model.values[drift.value].name), asPercent(drift.error),
                       inQuotes(drift.partner));
}

} // namespace

void weighInnerArrays(const Counterparts& arrays, const VerifyOptions& options,
                      Verification& verification)
{
    const KeptRun& run = *verification.run;
    const Model& model = run.types.model();
    Judgement& judgement = verification.judgement.value();
    const Drift& drift = verification.drift;
    const std::vector<const Counterpart*> strays = strayArrays(arrays, verification);
    if (!strays.empty())
        verification.notes.push_back(noteOn(strays));
    const ValueDrift* wrong =
        drift.origins.empty() ? nullptr : drift.find(drift.origins[0].witness);
    const ValueSet spoilt = wrong ? dependantsOf(run.types, {&wrong->value, 1}) : ValueSet{};

    for (OutputVerdict& output : judgement.outputs) {
        const auto actual = run.result.outputs.find(output.name);
        if (arrayNamed(options.arrays, output.name) || actual == run.result.outputs.end())
            continue;
        const auto stray = std::ranges::find(strays, actual->second.dims,
                                             [](const auto* array) { return array->tensor.dims; });
        const bool isSame = output.verdict() == Verdict::Same;
        if (!isSame && spoilt.contains(run.types.index().findValue(output.name)))
            output = {output.name, Ground::Numbers, differenceAt(*wrong, model)};
        else if (stray != strays.end())
            output = {output.name, isSame ? Ground::Unshown : Ground::Numbers,
                      fmt::format("The array {} has the shape of the output {}, but no value has "
                                  "its numbers.",
                                  inQuotes((*stray)->name), inQuotes(output.name))};
    }
    for (const ValueDrift& each : drift.values) {
        const std::string& name = model.values[each.value].name;
        if (each.partner == name && each.error > verification.tolerance() &&
            !run.result.outputs.contains(name))
            judgement.outputs.push_back(
                {name, Ground::Numbers, differenceAt(each, model), each.error});
    }
    if (judgement.ground != Ground::Fails)
        judgement.sumUp(1);
}

std::string moduleOf(const ValueDrift& drift, const ModelIndex& index)
{
    std::vector<std::string> names = drift.aliases;
    names.push_back(drift.partner);
    std::string deepest;
    for (const std::string& name : names) {
        const std::string module = name.substr(0, name.find(" ("));
        if (!index.findValue(name) && module.size() > deepest.size())
            deepest = module;
    }
    return deepest;
}

} // namespace fixpoint
