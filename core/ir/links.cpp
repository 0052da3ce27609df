#include "core/ir/links.h"

#include "core/support/sorted.h"

#include <algorithm>
#include <numeric>

namespace fixpoint {
namespace {

constexpr std::uint32_t unvisited = Links::noPosition - 1;
constexpr std::uint32_t inProgress = Links::noPosition - 2;

class Linker {
public:
    Linker(const Model& model, Links& links) : model_(model), links_(links) {}

    void link()
    {
        links_.graphs[Model::mainGraph.index].values.reserve(model_.values.size());
        for (std::size_t index = 0; index < model_.values.size(); ++index) {
            auto& values = links_.graphs[model_.values[ValueId{index}].graph.index].values;
            links_.definitions[index].slot = static_cast<std::uint32_t>(values.size());
            values.emplace_back(index);
        }
        addGraph(Model::mainGraph);
        for (const Function& function : *model_.functions)
            addGraph(function.body);
        indexUses();
        for (const GraphId graph : links_.graphIds)
            sort(graph);
    }

private:
    void addGraph(GraphId id)
    {
        links_.graphIds.push_back(id);
        const Graph& graph = model_.graphs[id];
        GraphIndex& index = links_.graphs[id.index];
        const auto noteRead = [&](ValueId value) {
            if (graph.parent && model_.values[value].graph != id)
                index.captures.push_back(value);
        };

        for (std::uint32_t position = 0; const Declaration& input : *graph.inputs)
            links_.definitions[input.value.index].input = position++;
        for (std::uint32_t position = 0; const Initializer& initializer : *graph.initializers)
            links_.definitions[initializer.value.index].initializer = position++;
        for (const NodeId node : *graph.nodes) {
            links_.positions[node.index] = unvisited;
            for (const ValueId input : links_.ports.inputs(node)) {
                if (!input)
                    continue;
                ++links_.firstUse[input.index + 2];
                noteRead(input);
            }
            for (const ValueId redefined : links_.defineOutputs(node))
                index.redefinitions.emplace_back(node, redefined);
            if (!links_.ports.traits(node).hasBodies)
                continue;
            for (const GraphId body : model_.nodes[node].bodies()) {
                links_.graphs[body.index].owner = node;
                addGraph(body);
                std::ranges::for_each(links_.graphs[body.index].captures, noteRead);
            }
        }
        for (const Declaration& output : *graph.outputs) {
            links_.definitions[output.value.index].isOutput = true;
            noteRead(output.value);
        }
        sortUnique(index.captures);
    }

    /// A counting sort: each count stands two places late, and filling moves the starts into place.
    void indexUses()
    {
        std::vector<std::uint32_t>& firstUse = links_.firstUse;
        std::partial_sum(firstUse.begin(), firstUse.end(), firstUse.begin());
        links_.uses.resize(firstUse.back());
        for (const GraphId graph : links_.graphIds) {
            for (const NodeId node : *model_.graphs[graph].nodes) {
                const std::span<const ValueId> inputs = links_.ports.inputs(node);
                for (std::uint32_t input = 0; input < inputs.size(); ++input) {
                    if (inputs[input])
                        links_.uses[firstUse[inputs[input].index + 1]++] = {node, input};
                }
            }
        }
    }

    /// No id for a value that is at hand already.
    NodeId unplacedProducerOf(ValueId value, GraphId graph) const
    {
        const NodeId producer = value ? links_.definitions[value.index].producer : NodeId{};
        return producer && links_.positions[producer.index] >= inProgress &&
                       model_.nodes[producer].graph == graph
                   ? producer
                   : NodeId{};
    }

    void place(NodeId node, GraphIndex& index)
    {
        links_.positions[node.index] = static_cast<std::uint32_t>(index.order.size());
        index.order.push_back(node);
    }

    void sort(GraphId id)
    {
        GraphIndex& index = links_.graphs[id.index];
        index.order.reserve(model_.graphs[id].nodes->size());
        const auto isAtHand = [&](ValueId value) { return !unplacedProducerOf(value, id); };
        for (const NodeId node : *model_.graphs[id].nodes) {
            if (links_.positions[node.index] != unvisited)
                continue;
            if (!links_.ports.traits(node).hasBodies &&
                std::ranges::all_of(links_.ports.inputs(node), isAtHand))
                place(node, index);
            else
                placeAfterProducers(node, id);
        }
    }

    /// Depth first, with a stack of its own, since a chain may be as long as the graph.
    void placeAfterProducers(NodeId root, GraphId graph)
    {
        struct Visit {
            NodeId node;
            std::vector<ValueId> reads;
            std::size_t next = 0;
        };
        GraphIndex& index = links_.graphs[graph.index];
        std::vector<Visit> stack;
        const auto begin = [&](NodeId node) {
            links_.positions[node.index] = inProgress;
            stack.push_back({node, links_.readsOf(model_.nodes[node])});
        };
        for (begin(root); !stack.empty();) {
            Visit& visit = stack.back();
            if (visit.next == visit.reads.size()) {
                place(visit.node, index);
                stack.pop_back();
                continue;
            }
            const ValueId value = visit.reads[visit.next++];
            const NodeId producer = unplacedProducerOf(value, graph);
            if (!producer)
                continue;
            if (links_.positions[producer.index] == inProgress) {
                index.cycles.emplace_back(visit.node, value);
                continue;
            }
            if (!index.firstUnsorted)
                index.firstUnsorted = root;
            begin(producer);
        }
    }

    const Model& model_;
    Links& links_;
};

} // namespace

Links Links::of(const Model& model, NodePorts ports)
{
    Links links{.ports = std::move(ports),
                .graphs = std::vector<GraphIndex>(model.graphs.size()),
                .definitions = std::vector<Definition>(model.values.size()),
                .positions = std::vector(model.nodes.size(), noPosition),
                .firstUse = std::vector<std::uint32_t>(model.values.size() + 2)};
    Linker(model, links).link();
    return links;
}

std::vector<ValueId> Links::defineOutputs(NodeId node)
{
    std::vector<ValueId> redefined;
    const std::span<const ValueId> outputs = ports.outputs(node);
    for (std::uint32_t output = 0; output < outputs.size(); ++output) {
        if (!outputs[output])
            continue;
        Definition& definition = definitions[outputs[output].index];
        if (definition.exists()) {
            redefined.push_back(outputs[output]);
        } else {
            definition.producer = node;
            definition.output = output;
        }
    }
    return redefined;
}

std::vector<ValueId> Links::readsOf(const Node& node) const
{
    std::vector<ValueId> values = node.inputs;
    std::erase(values, ValueId{});
    for (const GraphId body : node.bodies())
        values.append_range(graphs[body.index].captures);
    return values;
}

} // namespace fixpoint
