#include "core/analysis/numbers/reduce.h"
#include "core/analysis/numbers/verify.h"
#include "core/compare/ports.h"
#include "core/edit/fragment.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

/// The values at which a part may start, each with the name that it has in both parts.
using Cuts = std::unordered_map<ValueId, std::string>;

/// What computes `end` from the cuts and the model's inputs. Its inputs are added to `inputs`.
Model partEndingAt(const KeptRun& run, ValueId end, const std::string& endName, const Cuts& cuts,
                   NamedTensors& inputs)
{
    const ModelIndex& index = run.types.index();
    std::set<NodeId> nodes;
    for (std::vector pending{end}; !pending.empty();) {
        const ValueId value = pending.back();
        pending.pop_back();
        const NodeId producer = index.definition(value).producer;
        if (producer && (value == end || !cuts.contains(value)) && nodes.insert(producer).second)
            pending.append_range(index.reads(producer));
    }
    Model part = fragmentOf(run.types, std::vector(std::from_range, nodes));
    const ModelIndex fragment(part);
    // The names of the ports come from both models, so no other value may keep one.
    std::set<std::string_view> portNames(std::from_range, cuts | std::views::values);
    portNames.insert(endName);
    for (std::size_t value = 0; value < part.values.size(); ++value) {
        if (portNames.contains(part.values[ValueId{value}].name))
            part.values.edit(ValueId{value}).name += "_inside";
    }
    const auto port = [&](ValueId original, const std::string& name) {
        const ValueId value = fragment.findValue(index.model().values[original].name);
        part.values.edit(value).name = name;
        return Declaration{value, run.tensorOf(original).value().type()};
    };
    std::vector<Declaration> ports;
    for (const Declaration& input : *fragment.model().main().inputs) {
        const std::string& name = fragment.model().values[input.value].name;
        const ValueId original = index.findValue(name);
        const std::string& shared = cuts.contains(original) ? cuts.at(original) : name;
        const std::optional<Tensor> tensor = run.tensorOf(original);
        if (!tensor)
            refuse("The run has not kept the input of the part");
        ports.push_back(port(original, shared));
        inputs.try_emplace(shared, *tensor);
    }
    Graph& graph = part.graphs.edit(Model::mainGraph);
    graph.inputs = std::move(ports);
    graph.outputs = std::vector{port(end, endName)};
    return part;
}

} // namespace

Result<Reduction> reduceDifference(const Model& model, const VerifyOptions& options,
                                   const Context& context)
{
    return attempt([&] {
        const Verification whole = orRefuse(verify(model, options, context.part(0, 0.9)));
        if (whole.judgement.value().verdict() != Verdict::Differs)
            refuse("There is no difference to reduce. {}", whole.judgement->reason);
        const ValueDrift* witness =
            whole.origin ? whole.drift.find(whole.origin->witness) : nullptr;
        if (!witness)
            refuse("No value was found where the numbers part. {}", whole.judgement->reason);
        const KeptRun& own = *whole.run;
        const KeptRun& other = *whole.otherRun;
        Cuts ownCuts;
        Cuts otherCuts;
        for (const ValuePair& pair : pairPorts(own.types.index(), other.types.index(), {}).inputs)
            ownCuts[pair.own] = otherCuts[pair.other] = model.values[pair.own].name;
        for (const ValueDrift& each : whole.drift.values) {
            const Type& type = own.types.type(each.value);
            // Sizes stay computed, and a part of each side must take the same tensor.
            if (each.error > whole.tolerance() || !isFloat(type.dtype) ||
                own.tensorOf(each.value).value().dims != each.expected.dims || !each.layout.empty())
                continue;
            const std::string& name = model.values[each.value].name;
            if (otherCuts.try_emplace(other.types.index().findValue(each.partner), name).second)
                ownCuts[each.value] = name;
        }
        Reduction reduction{.nodesBefore = model.main().nodes->size(), .runs = 2};
        const std::string& name = model.values[witness->value].name;
        reduction.model = partEndingAt(own, witness->value, name, ownCuts, reduction.inputs);
        reduction.other = partEndingAt(other, other.types.index().findValue(witness->partner), name,
                                       otherCuts, reduction.inputs);
        const Judgement parts = judge(reduction.model,
                                      {.inputs = reduction.inputs,
                                       .against = reduction.other,
                                       .tolerance = options.tolerance,
                                       .settings = options.settings,
                                       .otherSettings = options.otherSettings},
                                      context.part(0.9, 1));
        if (parts.verdict() != Verdict::Differs)
            refuse("The difference does not show in the parts around its origin. {}", parts.reason);
        reduction.failure = parts.reason;
        return reduction;
    });
}

} // namespace fixpoint
