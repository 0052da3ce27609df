#include "core/edit/cutting.h"

#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/infer/types/callee.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

/// What the outputs of the main graph depend on.
class Liveness {
public:
    explicit Liveness(const ModelIndex& index)
        : model_(index.model()),
          values_(model_.values.size()),
          nodes_(model_.nodes.size()),
          graphs_(model_.graphs.size())
    {
        reach(Model::mainGraph);
        while (!pending_.empty()) {
            const NodeId producer = index.definition(pending_.back()).producer;
            pending_.pop_back();
            if (producer && !nodes_[producer.index])
                reach(producer);
        }
    }

    bool isLive(ValueId value) const { return values_[value.index]; }
    bool isLive(NodeId node) const { return nodes_[node.index]; }
    bool isLive(GraphId graph) const { return graphs_[graph.index]; }

private:
    void reach(ValueId value)
    {
        if (value && !values_[value.index]) {
            values_[value.index] = true;
            pending_.push_back(value);
        }
    }

    void reach(GraphId graph)
    {
        graphs_[graph.index] = true;
        for (const Declaration& output : *model_.graphs[graph].outputs)
            reach(output.value);
    }

    void reach(NodeId id)
    {
        nodes_[id.index] = true;
        const Node& node = model_.nodes[id];
        for (const ValueId input : node.inputs)
            reach(input);
        for (const GraphId body : node.bodies())
            reach(body);
        if (const Function* function = functionOf(model_, node))
            reach(function->body);
    }

    const Model& model_;
    std::vector<bool> values_;
    std::vector<bool> nodes_;
    std::vector<bool> graphs_;
    std::vector<ValueId> pending_;
};

void checkInMainGraph(const Model& model, ValueId value)
{
    if (model.values[value].graph != Model::mainGraph)
        refuse("{} lies inside a body or function; only the main graph can be cut",
               inQuotes(model.values[value].name));
}

Declaration boundaryOf(const TypedGraph& types, ValueId value)
{
    checkInMainGraph(types.model(), value);
    for (const auto list : {&Graph::inputs, &Graph::outputs}) {
        const std::vector<Declaration>& declared = *(types.model().main().*list);
        const auto found = std::ranges::find(declared, value, &Declaration::value);
        if (found != declared.end() && found->type.shape)
            return *found;
    }
    return {value, declarableType(types, value)};
}

/// Makes a computed or stored value an input.
void openUp(Draft& draft, Declaration input)
{
    const Definition& source = draft.before().definition(input.value);
    const ValueId value = input.value;
    if (source.isInput())
        return;
    if (input.type.category == Type::Category::Unknown)
        refuse("The type of {} is unknown; declare it first", inQuotes(draft.nameOf(value)));
    if (source.producer)
        draft.rewire(source.producer).outputs[source.output] =
            draft.addValue(Model::mainGraph, draft.nameOf(value) + "_unused");
    Graph& graph = draft.graph(Model::mainGraph);
    std::erase_if(graph.initializers.edit(), [&](const auto& each) { return each.value == value; });
    graph.inputs.edit().push_back(std::move(input));
}

void dropUnusedInputs(Draft& draft)
{
    const ModelIndex& index = draft.before();
    Graph& graph = draft.graph(Model::mainGraph);
    std::erase_if(graph.inputs.edit(), [&](const Declaration& input) {
        return index.uses(input.value).empty() && !index.definition(input.value).isOutput;
    });
    std::erase_if(graph.initializers.edit(), [&](const Initializer& initializer) {
        return index.uses(initializer.value).empty() &&
               !index.definition(initializer.value).isOutput;
    });
    std::erase_if(graph.valueInfo.edit(), [&](const Declaration& entry) {
        const Definition& definition = index.definition(entry.value);
        return definition.isInput() ||
               std::ranges::contains(*graph.outputs, entry.value, &Declaration::value);
    });
}

} // namespace

void removeDeadParts(Draft& draft)
{
    const ModelIndex& index = draft.before();
    const Liveness liveness(index);
    for (const GraphId graph : index.graphs()) {
        for (const NodeId node : index.graph(graph).order) {
            if (!liveness.isLive(node))
                draft.removeNode(node);
        }
        for (const Initializer& initializer : *index.model().graphs[graph].initializers) {
            if (!liveness.isLive(initializer.value))
                draft.dropIfUnused(initializer.value);
        }
    }
    const auto isDead = [&](const Function& function) { return !liveness.isLive(function.body); };
    if (std::ranges::any_of(*index.model().functions, isDead))
        std::erase_if(draft.model().functions.edit(), isDead);
}

void change(Draft& draft, const Extract& edit)
{
    const TypedGraph types = typesOf(draft.before());
    Edited state{draft.model()};
    runPass(state, draft.stop(), [&](Draft& pass) {
        for (const ValueId input : std::set(edit.inputs.begin(), edit.inputs.end()))
            openUp(pass, boundaryOf(types, input));
        std::vector<Declaration> outputs;
        for (const ValueId output : edit.outputs) {
            if (!std::ranges::contains(outputs, output, &Declaration::value))
                outputs.push_back(boundaryOf(types, output));
        }
        if (!outputs.empty())
            pass.graph(Model::mainGraph).outputs = std::move(outputs);
    });
    runPass(state, draft.stop(), removeDeadParts);
    runPass(state, draft.stop(), dropUnusedInputs);
    draft.replaceWith(std::move(state));
}

void change(Draft& draft, const DeleteAfter& edit)
{
    const ModelIndex& index = draft.before();
    const GraphId graph = index.model().values[edit.value].graph;
    std::unordered_set<ValueId> behind{edit.value};
    for (const NodeId node : index.graph(graph).order) {
        if (std::ranges::any_of(index.reads(node),
                                [&](ValueId read) { return behind.contains(read); }))
            behind.insert_range(index.model().nodes[node].outputs);
    }
    Edited state{draft.model()};
    std::vector<Declaration>& outputs = state.model.graphs.edit(graph).outputs.edit();
    const auto isBehind = [&](const Declaration& output) { return behind.contains(output.value); };
    // In the place of the first that goes, since a body's outputs count by position.
    const auto place = std::ranges::find_if(outputs, isBehind) - outputs.begin();
    std::erase_if(outputs, isBehind);
    outputs.insert(outputs.begin() + place,
                   {edit.value, declarableType(typesOf(index), edit.value)});
    runPass(state, draft.stop(), removeDeadParts);
    if (graph == Model::mainGraph)
        runPass(state, draft.stop(), dropUnusedInputs);
    draft.replaceWith(std::move(state));
}

} // namespace fixpoint
