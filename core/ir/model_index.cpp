#include "core/ir/model_index.h"

#include <algorithm>
#include <numeric>

namespace fixpoint {
namespace {

constexpr std::uint32_t absent = UINT32_MAX;
constexpr std::uint32_t unvisited = UINT32_MAX - 1;
constexpr std::uint32_t inProgress = UINT32_MAX - 2;

} // namespace

std::vector<NodeId> perhapsEditedNodes(const Model& earlier, const Model& later)
{
    std::vector<NodeId> nodes;
    for (std::size_t index = 0; index < std::min(earlier.nodes.size(), later.nodes.size());
         ++index) {
        if (&earlier.nodes[NodeId{index}] != &later.nodes[NodeId{index}])
            nodes.emplace_back(index);
    }
    return nodes;
}

ModelIndex::ModelIndex(Model model)
    : model_(std::move(model)),
      graphs_(model_.graphs.size()),
      definitions_(model_.values.size()),
      positions_(model_.nodes.size(), absent),
      hasBodies_(model_.nodes.size()),
      firstUse_(model_.values.size() + 2)
{
    for (std::size_t index = 0; index < definitions_.size(); ++index) {
        auto& values = graphs_[model_.values[ValueId{index}].graph.index].values;
        definitions_[index].slot = static_cast<std::uint32_t>(values.size());
        values.emplace_back(index);
    }
    addGraph(Model::mainGraph);
    for (const Function& function : *model_.functions)
        addGraph(function.body);
    indexUses();
    for (const GraphId graph : graphIds_)
        sort(graph);
}

void ModelIndex::addGraph(GraphId id)
{
    graphIds_.push_back(id);
    const Graph& graph = model_.graphs[id];
    GraphIndex& index = graphs_[id.index];
    const auto noteRead = [&](ValueId value) {
        if (graph.parent && model_.values[value].graph != id)
            index.captures.push_back(value);
    };

    for (std::uint32_t position = 0; const Declaration& input : *graph.inputs)
        definitions_[input.value.index].input = position++;
    for (std::uint32_t position = 0; const Initializer& initializer : *graph.initializers)
        definitions_[initializer.value.index].initializer = position++;
    for (const NodeId nodeId : *graph.nodes) {
        const Node& node = model_.nodes[nodeId];
        positions_[nodeId.index] = unvisited;
        for (const ValueId input : node.inputs) {
            if (!input)
                continue;
            ++firstUse_[input.index + 2];
            noteRead(input);
        }
        for (std::uint32_t output = 0; output < node.outputs.size(); ++output) {
            if (!node.outputs[output])
                continue;
            Definition& definition = definitions_[node.outputs[output].index];
            if (definition.exists()) {
                index.redefinitions.emplace_back(nodeId, node.outputs[output]);
            } else {
                definition.producer = nodeId;
                definition.output = output;
            }
        }
        for (const GraphId body : node.bodies()) {
            hasBodies_[nodeId.index] = true;
            graphs_[body.index].owner = nodeId;
            addGraph(body);
            std::ranges::for_each(graphs_[body.index].captures, noteRead);
        }
    }
    for (const Declaration& output : *graph.outputs) {
        definitions_[output.value.index].isOutput = true;
        noteRead(output.value);
    }
    std::ranges::sort(index.captures);
    index.captures.erase(std::ranges::unique(index.captures).begin(), index.captures.end());
}

/// A counting sort: each count stands two places late, and filling moves the starts into place.
void ModelIndex::indexUses()
{
    std::partial_sum(firstUse_.begin(), firstUse_.end(), firstUse_.begin());
    uses_.resize(firstUse_.back());
    for (const GraphId graph : graphIds_) {
        for (const NodeId node : *model_.graphs[graph].nodes) {
            const std::vector<ValueId>& inputs = model_.nodes[node].inputs;
            for (std::uint32_t input = 0; input < inputs.size(); ++input) {
                if (inputs[input])
                    uses_[firstUse_[inputs[input].index + 1]++] = {node, input};
            }
        }
    }
}

/// Depth first, with a stack of its own, since a chain may be as long as the graph.
void ModelIndex::sort(GraphId id)
{
    struct Visit {
        NodeId node;
        std::vector<ValueId> withCaptures;
        std::size_t next = 0;
    };
    GraphIndex& index = graphs_[id.index];
    index.order.reserve(model_.graphs[id].nodes->size());
    std::vector<Visit> stack;
    const auto begin = [&](NodeId node) {
        positions_[node.index] = inProgress;
        stack.push_back({node, hasBodies_[node.index] ? reads(node) : std::vector<ValueId>{}});
    };

    for (const NodeId root : *model_.graphs[id].nodes) {
        if (positions_[root.index] == unvisited)
            begin(root);
        while (!stack.empty()) {
            Visit& visit = stack.back();
            const std::vector<ValueId>& needed =
                hasBodies_[visit.node.index] ? visit.withCaptures : model_.nodes[visit.node].inputs;
            if (visit.next == needed.size()) {
                positions_[visit.node.index] = static_cast<std::uint32_t>(index.order.size());
                index.order.push_back(visit.node);
                stack.pop_back();
                continue;
            }
            const ValueId value = needed[visit.next++];
            const NodeId producer = value ? definition(value).producer : NodeId{};
            if (!producer || positions_[producer.index] < inProgress ||
                model_.nodes[producer].graph != id)
                continue;
            if (positions_[producer.index] == inProgress) {
                index.cycles.emplace_back(visit.node, value);
                continue;
            }
            if (!index.firstUnsorted)
                index.firstUnsorted = root;
            begin(producer);
        }
    }
}

std::optional<ModelIndex> ModelIndex::carriedOverTo(const Model& later) const
{
    if (!model_.values.sharesWith(later.values) || !model_.header.sharesWith(later.header) ||
        !model_.functions.sharesWith(later.functions) ||
        model_.nodes.size() != later.nodes.size() || model_.graphs.size() != later.graphs.size())
        return std::nullopt;
    for (const GraphId id : graphIds_) {
        const Graph& was = model_.graphs[id];
        const Graph& is = later.graphs[id];
        const bool sameInitializers =
            was.initializers.sharesWith(is.initializers) ||
            (id == Model::mainGraph &&
             std::ranges::equal(*was.initializers, *is.initializers, {}, &Initializer::value,
                                &Initializer::value));
        if (!was.nodes.sharesWith(is.nodes) || !was.inputs.sharesWith(is.inputs) ||
            !was.outputs.sharesWith(is.outputs) || !was.valueInfo.sharesWith(is.valueInfo) ||
            !sameInitializers)
            return std::nullopt;
    }
    for (const NodeId id : perhapsEditedNodes(model_, later)) {
        const Node& was = model_.nodes[id];
        const Node& is = later.nodes[id];
        if (was.inputs != is.inputs || was.outputs != is.outputs || is.graph != Model::mainGraph ||
            hasBodies_[id.index] || was.is("Constant") != is.is("Constant"))
            return std::nullopt;
    }
    ModelIndex index = *this;
    index.model_ = later;
    return index;
}

std::span<const Use> ModelIndex::uses(ValueId value) const
{
    return {uses_.begin() + firstUse_[value.index], uses_.begin() + firstUse_[value.index + 1]};
}

bool ModelIndex::contains(NodeId node) const
{
    return node.index < positions_.size() && positions_[node.index] != absent;
}

bool ModelIndex::contains(ValueId value) const
{
    return value.index < definitions_.size() &&
           (definition(value).exists() || definition(value).isOutput || !uses(value).empty());
}

std::vector<ValueId> ModelIndex::reads(NodeId node) const
{
    std::vector<ValueId> values = model_.nodes[node].inputs;
    std::erase(values, ValueId{});
    for (const GraphId body : model_.nodes[node].bodies())
        values.append_range(graph(body).captures);
    return values;
}

const Tensor* ModelIndex::initializerOf(ValueId value) const
{
    const Definition& source = definition(value);
    if (!source.isInitializer())
        return nullptr;
    return &*(*model_.graphs[model_.values[value].graph].initializers)[source.initializer].tensor;
}

bool ModelIndex::isStoredConstant(ValueId value) const
{
    const Definition& source = definition(value);
    if (source.producer)
        return model_.nodes[source.producer].is("Constant");
    return source.isInitializer() && (!source.isInput() || model_.listsConstantsAsInputs());
}

NodeId ModelIndex::findNode(std::string_view name) const
{
    for (const GraphId id : graphIds_) {
        for (const NodeId node : *model_.graphs[id].nodes) {
            if (model_.nodes[node].name == name)
                return node;
        }
    }
    return {};
}

ValueId ModelIndex::findValue(std::string_view name) const
{
    for (const GraphId id : graphIds_) {
        for (const ValueId value : graph(id).values) {
            if (model_.values[value].name == name && contains(value))
                return value;
        }
    }
    return {};
}

} // namespace fixpoint
