#include "core/compare/regions.h"

#include "core/edit/fragment.h"
#include "core/run/sample_inputs.h"

namespace fixpoint {

RegionCutter::RegionCutter(const Pairing& pairing, const Twins& twins, const ValueSet& misleading,
                           const TrialInputs& inputs)
    : own_(halfOf(pairing.own, inputs.own)), other_(halfOf(pairing.other, inputs.other))
{
    for (const auto& [own, other] : twins.of) {
        if (!misleading.contains(own) && pairing.own.numbers.contains(own))
            own_.starts[own] = other_.starts[other] = pairing.own.numbers.at(own);
    }
}

RegionCutter::Half RegionCutter::halfOf(const Party& party, const NamedTensors& inputs)
{
    const Model& model = party.types.model();
    Half half{party,
              Inferencer().types(model, {.bindings = orRefuse(sampleSizes(model, {}, inputs))})};
    for (const ValueId value : party.proven)
        half.starts[value] = party.numbers.at(value);
    return half;
}

std::optional<RegionCutter::Cutout> RegionCutter::cutOut(const Half& half, ValueId end)
{
    const ModelIndex& index = half.types.index();
    std::set<NodeId> nodes;
    for (std::vector pending{end}; !pending.empty();) {
        const ValueId value = pending.back();
        pending.pop_back();
        // Made-up numbers for a shape or a weight would have no meaning.
        const bool isStart = value != end && half.starts.contains(value) &&
                             half.party.varying.contains(value) && !half.types.type(value).contents;
        const NodeId producer = index.definition(value).producer;
        if (!isStart && producer && nodes.insert(producer).second)
            pending.append_range(index.reads(producer));
    }
    if (nodes.empty())
        return std::nullopt;

    Cutout cutout{fragmentOf(half.types, std::vector(std::from_range, nodes))};
    const ModelIndex fragment(cutout.model);
    Numbering::Numbers inputs;
    for (const Declaration& input : *cutout.model.main().inputs) {
        const std::string& name = cutout.model.values[input.value].name;
        if (const auto start = half.starts.find(index.findValue(name)); start != half.starts.end())
            cutout.inputs[start->second] = name;
        if (formals_.size() == inputs.size())
            formals_.push_back(kinds_.fresh());
        inputs.emplace(input.value, formals_[inputs.size()]);
    }
    cutout.kind =
        kinds_.numberAll(fragment, std::move(inputs))[fragment.findValue(half.party.nameOf(end))];
    return cutout;
}

std::optional<Region> RegionCutter::endingAt(const ValuePair& end)
{
    std::optional<Cutout> own = cutOut(own_, end.own);
    std::optional<Cutout> other = cutOut(other_, end.other);
    if (!own || !other)
        return std::nullopt;
    PortMap ports{true, {{own_.party.nameOf(end.own), other_.party.nameOf(end.other)}}};
    for (const auto& [number, name] : own->inputs) {
        if (other->inputs.contains(number))
            ports.joints.push_back({name, other->inputs[number]});
    }
    return Region{
        std::move(own->model), std::move(other->model), std::move(ports), {own->kind, other->kind}};
}

} // namespace fixpoint
