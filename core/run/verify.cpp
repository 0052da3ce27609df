#include "core/run/verify.h"

#include "core/infer/analysis.h"
#include "core/infer/types/callee.h"
#include "core/ir/type_text.h"
#include "core/run/comparison.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

std::vector<ValueId> computedTensors(const TypedGraph& types)
{
    std::vector<ValueId> values;
    for (const NodeId node : types.index().graph(Model::mainGraph).order) {
        for (const ValueId output : types.model().nodes[node].outputs) {
            // ONNX Runtime computes some optional outputs only in training.
            const bool isUsed = output && (output == types.model().nodes[node].output(0) ||
                                           !types.index().uses(output).empty() ||
                                           types.index().definition(output).isOutput);
            if (isUsed && !types.type(output).isContainer())
                values.push_back(output);
        }
    }
    return values;
}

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

void observe(const TypedGraph& types, const NamedTensors& results, Verification& verification)
{
    TypeCheck check;
    for (const ValueId value : computedTensors(types)) {
        const auto found = results.find(types.model().values[value].name);
        if (found == results.end())
            continue;
        const Type real = typeWithContents(found->second);
        ObservedValue& observed = verification.values.emplace_back(
            value, real, types.type(value), check.agrees(types.type(value), real));
        if (const auto statistics = statisticsOf(found->second))
            observed.statistics = *statistics;
        if (!verification.firstNaN && observed.statistics && observed.statistics->nans > 0)
            verification.firstNaN = types.index().definition(value).producer;
    }
}

void compare(const Model& model, const NamedTensors& results, const Model& other,
             const NamedTensors& expected, double tolerance, Verification& verification)
{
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
    for (const ObservedValue& observed : verification.values) {
        if (verification.differingOutputs.empty() || verification.firstDifference)
            break;
        const std::string& name = model.values[observed.value].name;
        if (const auto partner = expected.find(name); partner != expected.end()) {
            if (auto how = differenceOf(results.at(name), partner->second, tolerance))
                verification.firstDifference = {name, std::move(*how)};
        }
    }
}

} // namespace

std::size_t Verification::disagreements() const
{
    return static_cast<std::size_t>(std::ranges::count(values, false, &ObservedValue::agrees));
}

bool Verification::passed() const
{
    return disagreements() == 0 && differingOutputs.empty() && (wasCompared || !hasOtherModel);
}

Result<Verification> verify(const Model& model, const VerifyOptions& options,
                            const Context& context)
{
    return attempt([&] {
        Verification verification{orRefuse(sampleSizes(model, options.bindings, options.inputs))};
        const TypedGraph types = Inferencer().types(model, {.bindings = verification.sizes});
        const NamedTensors inputs = orRefuse(sampleInputs(types, options.inputs, options.seed));
        const NamedTensors results =
            orRefuse(runModel(model, inputs, computedTensors(types), context));
        observe(types, results, verification);
        if (!options.against)
            return verification;
        verification.hasOtherModel = true;
        const Model& other = *options.against;
        double tolerance = toleranceFor(types);
        const auto expected = attempt([&] {
            const NamedTensors shared = inputsFor(other, types.index(), inputs);
            const TypedGraph otherTypes =
                Inferencer().types(other, {.bindings = orRefuse(sampleSizes(other, {}, shared))});
            tolerance = std::max(tolerance, toleranceFor(otherTypes));
            return orRefuse(runModel(other,
                                     orRefuse(sampleInputs(otherTypes, shared, options.seed)),
                                     computedTensors(otherTypes), context));
        });
        if (expected)
            compare(model, results, other, *expected, options.tolerance.value_or(tolerance),
                    verification);
        else
            verification.notes.push_back("The other model does not run on these inputs. " +
                                         expected.error().message);
        return verification;
    });
}

std::vector<std::string> summaryOf(const Model& model, const Verification& verification)
{
    std::vector<std::string> sizes;
    for (const auto& [name, size] : verification.sizes)
        sizes.push_back(printable(fmt::format("{} {}", name, size)));
    std::vector<std::string> lines{fmt::format(
        "The model runs{}{}. {} of {} have the inferred type.", sizes.empty() ? "" : " with ",
        fmt::join(sizes, ", "), verification.values.size() - verification.disagreements(),
        counted(verification.values.size(), "value"))};
    for (const ObservedValue& observed : verification.values) {
        if (!observed.agrees)
            lines.push_back(fmt::format("{} is {}, but was inferred as {}.",
                                        inQuotes(model.values[observed.value].name),
                                        label(observed.real), label(observed.inferred)));
    }
    if (verification.firstNaN)
        lines.push_back(fmt::format("The first NaN comes from {}.",
                                    describeNode(model, verification.firstNaN)));
    if (verification.wasCompared && verification.differingOutputs.empty())
        lines.emplace_back("The outputs equal the other model's.");
    for (const auto& [name, how] : verification.differingOutputs)
        lines.push_back(fmt::format("The output {} differs: {}.", inQuotes(name), how));
    if (const auto& first = verification.firstDifference)
        lines.push_back(fmt::format("The first value that differs is {}: {}.",
                                    inQuotes(first->name), first->how));
    lines.append_range(verification.notes);
    return lines;
}

} // namespace fixpoint
