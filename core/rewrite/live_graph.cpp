#include "core/rewrite/live_graph.h"

#include "core/infer/types/rerun.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {

LiveGraph::LiveGraph(Draft& draft)
    : draft_(draft),
      nodes_(model().nodes.size()),
      values_(model().values.size()),
      owners_(model().graphs.size()),
      initializerCounts_(model().graphs.size())
{
    Rank next = 0;
    for (const GraphId graph : draft.before().graphs()) {
        if (!model().graphs[graph].parent)
            linkGraph(graph, next);
    }
    takeTypes(draft.types());
}

void LiveGraph::linkGraph(GraphId graph, Rank& next)
{
    countOutputs(graph, 1);
    initializerCounts_[graph.index] = model().graphs[graph].initializers->size();
    for (const auto& [value, tensor] : *model().graphs[graph].initializers) {
        if (draft_.before().isStoredConstant(value))
            values_[value.index].initializer = tensor;
    }
    for (const NodeId id : draft_.before().graph(graph).order) {
        nodes_[id.index].rank = next++;
        link(id);
        for (const GraphId body : node(id).bodies()) {
            owners_[body.index] = id;
            linkGraph(body, next);
        }
    }
}

void LiveGraph::takeTypes(const TypedGraph& types)
{
    for (std::size_t position = 0; position < types.slotCount(); ++position) {
        const Type& found = types.type(SlotId{position});
        const Type*& type = values_[types.valueAt(SlotId{position}).index].type;
        type = type && type != &found ? cache_.intern(join(*type, found)) : &found;
    }
    for (ValueState& value : values_) {
        if (!value.type)
            value.type = &unknown_;
    }
    std::vector<bool> isInferred(nodes_.size());
    for (const SiteId site : types.order()) {
        const auto& [op, result, health] = types.at(site);
        NodeState& state = nodes_[types.nodeIdAt(site).index];
        state.op = op;
        state.outcome = result ? &result->outcome : nullptr;
        state.isSound = state.isSound && health == Health::Sound;
        isInferred[types.nodeIdAt(site).index] = true;
    }
    for (std::size_t position = 0; position < nodes_.size(); ++position) {
        if (nodes_[position].isPresent && !isInferred[position])
            nodes_[position].op = operatorOf(model(), node(NodeId{position}));
    }
}

void LiveGraph::countOutputs(GraphId graph, int change)
{
    for (const Declaration& output : *model().graphs[graph].outputs)
        values_[output.value.index].timesReturned += change;
}

bool LiveGraph::isCurrent(NodeId id) const
{
    return std::ranges::none_of(
        node(id).inputs, [&](ValueId input) { return input && values_[input.index].isOutdated; });
}

std::vector<const Type*> LiveGraph::inputTypes(NodeId id) const
{
    std::vector<const Type*> types;
    for (const ValueId input : node(id).inputs)
        types.push_back(input ? &type(input) : nullptr);
    return types;
}

std::optional<Tensor> LiveGraph::constant(ValueId value) const
{
    if (const auto& tensor = values_[value.index].initializer)
        return **tensor;
    return producer(value) ? constantOf(node(producer(value))) : std::nullopt;
}

std::optional<std::vector<std::int64_t>> LiveGraph::integers(ValueId value) const
{
    const std::optional<Tensor> tensor = tensorOfContents(type(value));
    const auto numbers = tensor ? integersOf(*tensor) : std::unexpected(Error{});
    return numbers ? std::optional(*numbers) : std::nullopt;
}

std::vector<NodeId> LiveGraph::adoptAdditions(Rank rank)
{
    const std::size_t firstNode = nodes_.size();
    const std::size_t firstValue = values_.size();
    const std::size_t firstGraph = owners_.size();
    nodes_.resize(model().nodes.size());
    values_.resize(model().values.size(), {.type = &unknown_});
    owners_.resize(model().graphs.size());
    initializerCounts_.resize(model().graphs.size());
    for (std::size_t position = firstGraph; position < owners_.size(); ++position)
        countOutputs(GraphId{position}, 1);
    for (std::size_t position = firstValue; position < values_.size(); ++position) {
        const GraphId graph = model().values[ValueId{position}].graph;
        const std::vector<Initializer>& initializers = *model().graphs[graph].initializers;
        for (std::size_t& known = initializerCounts_[graph.index]; known < initializers.size();
             ++known)
            noteInitializer(initializers[known].value, *initializers[known].tensor);
    }
    std::vector<NodeId> added;
    for (std::size_t position = firstNode; position < nodes_.size(); ++position) {
        const NodeId id = added.emplace_back(position);
        nodes_[position] = {.op = operatorOf(model(), node(id)), .rank = rank};
        link(id);
        for (const GraphId body : node(id).bodies())
            owners_[body.index] = id;
    }
    return added;
}

void LiveGraph::noteInitializer(ValueId value, const Tensor& tensor)
{
    values_[value.index].initializer = tensor;
    values_[value.index].type = cache_.intern(typeWithContents(tensor));
}

void LiveGraph::link(NodeId id)
{
    nodes_[id.index].isPresent = true;
    for (std::uint32_t position = 0; position < node(id).inputs.size(); ++position) {
        if (const ValueId input = node(id).inputs[position])
            values_[input.index].uses.insert({id, position});
    }
    for (const ValueId output : node(id).outputs) {
        if (output && !producer(output))
            values_[output.index].producer = id;
    }
}

void LiveGraph::unlink(NodeId id)
{
    nodes_[id.index].isPresent = false;
    for (std::uint32_t position = 0; position < node(id).inputs.size(); ++position) {
        if (const ValueId input = node(id).inputs[position])
            values_[input.index].uses.erase({id, position});
    }
    for (const ValueId output : node(id).outputs) {
        if (output && producer(output) == id)
            values_[output.index].producer = {};
    }
}

std::vector<ValueId> LiveGraph::forget(NodeId id)
{
    unlink(id);
    std::vector<ValueId> read = node(id).inputs;
    for (const GraphId body : node(id).bodies()) {
        countOutputs(body, -1);
        for (const Declaration& output : *model().graphs[body].outputs)
            read.push_back(output.value);
        for (const NodeId inner : *model().graphs[body].nodes) {
            if (contains(inner))
                read.append_range(forget(inner));
        }
    }
    std::erase(read, ValueId{});
    return read;
}

void LiveGraph::moveUse(Use use, ValueId to)
{
    std::vector<ValueId>& inputs = draft_.rewire(use.node).inputs;
    inputs.resize(std::max<std::size_t>(inputs.size(), use.input + 1));
    if (const ValueId from = std::exchange(inputs[use.input], to))
        values_[from.index].uses.erase(use);
    if (to)
        values_[to.index].uses.insert(use);
}

void LiveGraph::markOutdated(std::span<const ValueId> values, std::vector<ValueId>& changed)
{
    for (const ValueId value : values) {
        if (value && !std::exchange(values_[value.index].isOutdated, true))
            changed.push_back(value);
    }
}

std::vector<ValueId> LiveGraph::retype(NodeId id)
{
    const Node& current = node(id);
    NodeState& state = nodes_[id.index];
    std::vector<ValueId> changed;
    const bool standsAlone = state.op && state.op->processor && !hasBodies(current.attributes) &&
                             !hasReferences(current.attributes);
    if (standsAlone && isCurrent(id)) {
        LoneHost host(fmt::format("{}#{}", model().nameOf(id), id.index));
        const std::vector<const Type*> inputs = inputTypes(id);
        const NodeResult* result = cache_.evaluate(
            *state.op, {state.op->opset, current.attributes, inputs, current.outputs}, host);
        state.outcome = &result->outcome;
        state.isSound =
            !result->outcome.fault && std::ranges::all_of(current.inputs, [&](ValueId input) {
                return !input || !producer(input) || isSound(producer(input));
            });
        for (std::size_t position = 0; position < result->outputs.size(); ++position) {
            const ValueId output = current.output(position);
            if (output && type(output) != *result->outputs[position]) {
                values_[output.index].type = result->outputs[position];
                changed.push_back(output);
            }
        }
    } else {
        markOutdated(current.outputs, changed);
        for (const GraphId body : current.bodies()) {
            for (const Declaration& input : *model().graphs[body].inputs)
                markOutdated({&input.value, 1}, changed);
        }
    }
    if (!changed.empty()) {
        for (NodeId around = owner(id); around; around = owner(around))
            markOutdated(node(around).outputs, changed);
    }
    return changed;
}

NodeId LiveGraph::producerIf(ValueId value, std::string_view opType) const
{
    const NodeId id = value ? producer(value) : NodeId{};
    return id && op(id) && isSound(id) && node(id).is(opType) && !hasReferences(node(id).attributes)
               ? id
               : NodeId{};
}

bool LiveGraph::canBypass(NodeId id, ValueId source) const
{
    const ValueId output = node(id).output(0);
    const NodeId heir = producer(source);
    return source != output &&
           (!isOutput(output) || (heir && !isOutput(source) && node(heir).graph == node(id).graph));
}

bool LiveGraph::hasOneReader(ValueId value) const
{
    return value && !isOutput(value) && uses(value).size() == 1 &&
           node(uses(value).begin()->node).graph == model().values[value].graph;
}

std::optional<double> LiveGraph::scalar(ValueId value, std::size_t rank) const
{
    if (!value || type(value).elementCount() != 1 || type(value).rank() > rank)
        return std::nullopt;
    const std::optional<Tensor> tensor = constant(value);
    const std::vector<double> reals =
        tensor ? realsOf(*tensor).value_or(std::vector<double>{}) : std::vector<double>{};
    return reals.size() == 1 ? std::optional(reals[0]) : std::nullopt;
}

} // namespace fixpoint
