#include "core/analysis/numbers/stale_part.h"

#include "core/ir/model_changes.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

class Staleness {
public:
    Staleness(const LiveRun& last, const ModelIndex& index, const Changes& changes,
              const std::unordered_map<ValueId, Tensor>& given)
        : last_(last), index_(index), model_(index.model()), changes_(changes), given_(given)
    {
    }

    StalePart part() &&
    {
        markEdited();
        markChanged();
        spreadDownwards();
        addMissingProducers();
        return cutOut();
    }

private:
    const std::vector<NodeId>& order() const { return index_.graph(Model::mainGraph).order; }

    /// A node inside a body runs with its owner. One inside a function may run anywhere.
    void mark(NodeId node)
    {
        while (node && model_.nodes[node].graph != Model::mainGraph)
            node = index_.graph(model_.nodes[node].graph).owner;
        if (node)
            stale_.insert(node);
        else
            stale_.insert_range(order());
    }

    bool hasOtherWeight(const Initializer& weight) const
    {
        const bool wasThere = weight.value.index < last_.index.model().values.size();
        return !wasThere || last_.index.initializerOf(weight.value) != &*weight.tensor;
    }

    void markEdited()
    {
        const Model& before = last_.index.model();
        const auto importSame = [](const OpsetImport& a, const OpsetImport& b) {
            return a.domain == b.domain && a.version == b.version;
        };
        if (!before.functions.sharesWith(model_.functions) ||
            !std::ranges::equal(before.header->opsets, model_.header->opsets, importSame))
            stale_.insert_range(order());
        for (const NodeId node : editedNodes(before, model_)) {
            if (index_.contains(node))
                mark(node);
        }
        for (const GraphId graph : editedGraphs(before, model_)) {
            if (graph != Model::mainGraph && std::ranges::contains(index_.graphs(), graph))
                mark(index_.graph(graph).owner);
        }
        // Undo brings back a node that was never edited.
        for (const NodeId node : order()) {
            if (!last_.index.contains(node))
                stale_.insert(node);
        }
        for (const Initializer& weight : *model_.main().initializers) {
            if (hasOtherWeight(weight) && !changes_.contains(weight.value))
                different_.insert(weight.value);
        }
    }

    void markChanged()
    {
        for (const auto& [value, change] : changes_) {
            const auto old = last_.changes.find(value);
            if (old == last_.changes.end() || old->second != change)
                different_.insert(value);
        }
        for (const ValueId value : last_.changes | std::views::keys) {
            if (changes_.contains(value) || value.index >= model_.values.size())
                continue;
            different_.insert(value);
            if (const NodeId producer = index_.definition(value).producer)
                mark(producer);
        }
    }

    /// A changed value stays as it is, whatever happens above it.
    void spreadDownwards()
    {
        const auto isDifferent = [&](ValueId value) { return different_.contains(value); };
        for (const NodeId node : order()) {
            if (!stale_.contains(node) && std::ranges::none_of(index_.reads(node), isDifferent))
                continue;
            stale_.insert(node);
            for (const ValueId output : model_.nodes[node].outputs) {
                if (output && !changes_.contains(output))
                    different_.insert(output);
            }
        }
    }

    /// Null for a sequence, and for a tensor whose elements were not kept.
    const Tensor* keptTensorOf(ValueId value) const
    {
        if (const auto found = given_.find(value); found != given_.end())
            return &found->second;
        const LiveValue* kept = last_.find(value);
        return kept && kept->isTensor && !faultOf(kept->trips.back()) ? &kept->trips.back()
                                                                      : nullptr;
    }

    void addMissingProducers()
    {
        for (const NodeId node : order() | std::views::reverse) {
            if (!stale_.contains(node))
                continue;
            for (const ValueId value : index_.reads(node)) {
                if (value && index_.definition(value).producer && !keptTensorOf(value))
                    stale_.insert(index_.definition(value).producer);
            }
        }
    }

    void addSource(ValueId value, Graph& graph, NamedTensors& inputs) const
    {
        const Definition& source = index_.definition(value);
        if (!given_.contains(value) && stale_.contains(source.producer))
            return;
        if (!given_.contains(value) && source.isInitializer()) {
            graph.initializers.edit().push_back((*model_.main().initializers)[source.initializer]);
            if (source.isInput())
                graph.inputs.edit().push_back((*model_.main().inputs)[source.input]);
        } else if (const Tensor* tensor = keptTensorOf(value)) {
            graph.inputs.edit().push_back({value, tensor->type()});
            inputs[model_.values[value].name] = *tensor;
        }
    }

    StalePart cutOut() const
    {
        StalePart part{model_};
        Graph graph{.name = model_.main().name};
        std::set<ValueId> reads;
        for (const NodeId node : order()) {
            if (!stale_.contains(node))
                continue;
            graph.nodes.edit().push_back(node);
            reads.insert_range(index_.reads(node));
        }
        reads.erase(ValueId{});
        for (const ValueId value : reads)
            addSource(value, graph, part.inputs);

        for (const NodeId node : *graph.nodes) {
            for (std::size_t place = 0; place < model_.nodes[node].outputs.size(); ++place) {
                ValueId output = model_.nodes[node].outputs[place];
                if (changes_.contains(output)) {
                    output = part.model.values.add(
                        {model_.values[output].name + " (before the change)", Model::mainGraph});
                    part.model.nodes.edit(node).outputs[place] = output;
                    graph.outputs.edit().push_back({output});
                } else if (output && (index_.definition(output).isOutput ||
                                      (place == 0 && !reads.contains(output)))) {
                    graph.outputs.edit().push_back({output});
                }
            }
        }
        part.model.graphs.edit(Model::mainGraph) = std::move(graph);
        return part;
    }

    const LiveRun& last_;
    const ModelIndex& index_;
    const Model& model_;
    const Changes& changes_;
    const std::unordered_map<ValueId, Tensor>& given_;
    std::unordered_set<NodeId> stale_;
    /// The values whose numbers may differ from those of the last run.
    std::unordered_set<ValueId> different_;
};

} // namespace

StalePart stalePartOf(const LiveRun& last, const ModelIndex& index, const Changes& changes,
                      const std::unordered_map<ValueId, Tensor>& given)
{
    return Staleness(last, index, changes, given).part();
}

} // namespace fixpoint
