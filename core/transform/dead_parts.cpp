#include "core/transform/dead_parts.h"

#include "core/infer/types/callee.h"

#include <algorithm>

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
        if (const Function* function = functions_.find(node))
            reach(function->body);
    }

    const Model& model_;
    FunctionLookup functions_{model_};
    std::vector<bool> values_;
    std::vector<bool> nodes_;
    std::vector<bool> graphs_;
    std::vector<ValueId> pending_;
};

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
    draft.settle();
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
    draft.settle();
}

void removeLeftovers(Draft& draft, std::vector<ValueId> values)
{
    const ModelIndex& index = draft.before();
    const auto isUnread = [&](ValueId value) {
        const auto isGone = [&](const Use& use) { return draft.isRemoved(use.node); };
        return !value || (!index.definition(value).isOutput &&
                          std::ranges::all_of(index.uses(value), isGone));
    };
    while (!values.empty()) {
        const ValueId value = values.back();
        values.pop_back();
        if (!value || !index.contains(value))
            continue;
        const NodeId producer = index.definition(value).producer;
        if (!producer) {
            draft.dropIfUnused(value);
        } else if (!draft.isRemoved(producer) &&
                   std::ranges::all_of(index.model().nodes[producer].outputs, isUnread)) {
            draft.removeNode(producer);
            values.append_range(index.reads(producer));
        }
    }
    draft.settle();
}

} // namespace fixpoint
