#include "core/run/pieces.h"

#include "core/infer/analysis.h"

#include <ranges>
#include <unordered_set>

namespace fixpoint {
namespace {

std::uint64_t weightBytesIn(const Model& model, GraphId graph);

std::uint64_t weightBytesIn(const Model& model, const Node& node)
{
    std::uint64_t bytes = 0;
    for (const Attribute& attribute : node.attributes) {
        for (const Shared<Tensor>& tensor : attribute.tensors())
            bytes += tensor->data.size();
        for (const GraphId body : attribute.graphs())
            bytes += weightBytesIn(model, body);
    }
    return bytes;
}

std::uint64_t weightBytesIn(const Model& model, GraphId graph)
{
    std::uint64_t bytes = 0;
    for (const Initializer& initializer : *model.graphs[graph].initializers)
        bytes += initializer.tensor->data.size();
    for (const NodeId node : *model.graphs[graph].nodes)
        bytes += weightBytesIn(model, model.nodes[node]);
    return bytes;
}

struct Piece {
    std::unordered_set<NodeId> nodes;
    /// The initializers and inputs that it reads, and the values from earlier pieces.
    std::set<ValueId> given;
    std::vector<ValueId> results;
    std::uint64_t bytes = 0;
};

/// Cuts the main graph in its order. What depends on weights alone is computed in each piece that
/// reads it, so that it never has to be handed on.
class Cutter {
public:
    Cutter(const TypedGraph& types, std::uint64_t mostBytes)
        : types_(types), index_(types.index()), mostBytes_(mostBytes)
    {
    }

    std::vector<Piece> cut() &&
    {
        for (const NodeId node : index_.graph(Model::mainGraph).order) {
            if (dependsOnWeightsAlone(node))
                repeatable_.insert(node);
            else
                place([&](Piece& piece) { add(piece, node); });
        }
        for (const Declaration& output : *index_.model().main().outputs) {
            if (!homes_.contains(index_.definition(output.value).producer))
                place([&](Piece& piece) { need(piece, output.value); });
            homeOf(output.value).results.push_back(output.value);
        }
        for (const Piece& piece : pieces_) {
            for (const ValueId value : piece.given) {
                if (index_.definition(value).producer)
                    homeOf(value).results.push_back(value);
            }
        }
        return std::move(pieces_);
    }

private:
    bool dependsOnWeightsAlone(NodeId node) const
    {
        const Operator* op = types_.at(types_.site(mainScope, node)).op;
        return op && op->traits.purity != Purity::Random &&
               !hasBodies(index_.model().nodes[node].attributes) &&
               std::ranges::all_of(index_.reads(node), [&](ValueId input) {
                   return !input || index_.definition(input).isInitializer() ||
                          repeatable_.contains(index_.definition(input).producer);
               });
    }

    Piece& homeOf(ValueId value)
    {
        const auto found = homes_.find(index_.definition(value).producer);
        return found == homes_.end() ? pieces_.back() : pieces_[found->second];
    }

    /// In the last piece where it fits, and else in a new one.
    void place(const std::function<void(Piece&)>& addTo)
    {
        Piece alone;
        addTo(alone);
        const Piece& last = pieces_.back();
        if (last.bytes > 0 && last.bytes + alone.bytes > mostBytes_ && openContainers_.empty())
            pieces_.emplace_back();
        addTo(pieces_.back());
        for (const NodeId node : alone.nodes) {
            if (!repeatable_.contains(node))
                settle(node);
        }
    }

    /// Only tensors pass between pieces, so none ends while a container has readers to come.
    void settle(NodeId node)
    {
        homes_[node] = pieces_.size() - 1;
        for (const ValueId output : index_.ports().outputs(node)) {
            if (output && types_.type(output).isContainer())
                openContainers_[output] = lastReaderOf(output);
        }
        std::erase_if(openContainers_,
                      [&](const auto& open) { return open.second <= index_.position(node); });
    }

    std::uint32_t lastReaderOf(ValueId value) const
    {
        std::uint32_t last = 0;
        for (const Use& use : index_.uses(value)) {
            NodeId reader = use.node;
            while (index_.model().nodes[reader].graph != Model::mainGraph)
                reader = index_.graph(index_.model().nodes[reader].graph).owner;
            last = std::max(last, index_.position(reader));
        }
        return last;
    }

    void add(Piece& piece, NodeId first) const
    {
        std::vector pending{first};
        while (!pending.empty()) {
            const NodeId node = pending.back();
            pending.pop_back();
            if (!piece.nodes.insert(node).second)
                continue;
            piece.bytes += weightBytesIn(index_.model(), index_.model().nodes[node]);
            for (const ValueId input : index_.reads(node)) {
                if (input && repeatable_.contains(index_.definition(input).producer))
                    pending.push_back(index_.definition(input).producer);
                else if (input)
                    need(piece, input);
            }
        }
    }

    void need(Piece& piece, ValueId value) const
    {
        const NodeId producer = index_.definition(value).producer;
        if (repeatable_.contains(producer))
            return add(piece, producer);
        if (piece.nodes.contains(producer) || !piece.given.insert(value).second)
            return;
        if (const Tensor* weight = index_.initializerOf(value))
            piece.bytes += weight->data.size();
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    std::uint64_t mostBytes_;
    std::vector<Piece> pieces_{1};
    std::unordered_set<NodeId> repeatable_;
    std::unordered_map<NodeId, std::size_t> homes_;
    /// Each with the position of its last reader.
    std::map<ValueId, std::uint32_t> openContainers_;
};

/// The ids stay. `known` has the tensors of the inputs and of earlier pieces.
Model modelOf(const Piece& piece, const ModelIndex& index, const NamedTensors& known)
{
    Model model = index.model();
    const Graph& whole = index.model().main();
    Graph graph{.name = whole.name};
    graph.nodes.edit().assign_range(piece.nodes);
    std::ranges::sort(graph.nodes.edit(), {}, [&](NodeId node) { return index.position(node); });
    for (const ValueId value : piece.given) {
        const Definition& source = index.definition(value);
        const auto computed = known.find(model.values[value].name);
        if (source.isInitializer())
            graph.initializers.edit().push_back((*whole.initializers)[source.initializer]);
        if (source.isInput())
            graph.inputs.edit().push_back((*whole.inputs)[source.input]);
        else if (computed != known.end() && !source.isInitializer())
            graph.inputs.edit().push_back({value, Type::tensor(computed->second.dtype)});
    }
    for (const ValueId value : std::set(std::from_range, piece.results))
        graph.outputs.edit().push_back({value});
    model.graphs.edit(Model::mainGraph) = std::move(graph);
    return model;
}

/// Those values that the piece computes or reads, and that no earlier piece has taken.
Observed takeObserved(const Piece& piece, const ModelIndex& index, Observed& waiting)
{
    Observed own;
    std::erase_if(waiting, [&](const auto& entry) {
        const ValueId value = entry.first;
        // Bodies and functions run where their nodes are.
        const bool isInside = index.model().values[value].graph != Model::mainGraph;
        const bool isHere =
            piece.nodes.contains(index.definition(value).producer) || piece.given.contains(value);
        if (isInside || isHere)
            own.push_back(entry);
        return isHere;
    });
    return own;
}

NamedTensors inputsOfPiece(const Model& piece, const NamedTensors& known)
{
    NamedTensors inputs;
    for (const Declaration& input : *piece.main().inputs) {
        if (const auto found = known.find(piece.values[input.value].name); found != known.end())
            inputs.insert(*found);
    }
    return inputs;
}

void gather(RunResult& whole, const RunResult& part, const ModelIndex& index)
{
    for (const auto& [name, tensor] : part.outputs) {
        if (index.definition(index.findValue(name)).isOutput)
            whole.outputs[name] = tensor;
    }
    whole.containers.insert_range(part.containers);
    for (const auto& [value, trips] : part.observed)
        whole.observed[value].append_range(trips);
    whole.dropped += part.dropped;
    whole.runtime = part.runtime;
}

} // namespace

std::uint64_t weightBytesOf(const Model& model)
{
    return weightBytesIn(model, Model::mainGraph);
}

std::vector<Result<RunResult>> runInPieces(const Model& model, const RunSeries& series,
                                           std::uint64_t mostBytes, RunWhole runWhole,
                                           const Context& context)
{
    const TypedGraph types = Inferencer().types(model);
    const std::vector<Piece> pieces = Cutter(types, mostBytes).cut();
    std::vector<Result<RunResult>> results(series.inputs.size());
    std::vector<NamedTensors> known = series.inputs;
    std::vector running(std::from_range, std::views::iota(0UZ, results.size()));
    Observed waiting = series.observed;
    const double share = 1 / static_cast<double>(pieces.size());
    for (double done = 0; const Piece& piece : pieces) {
        done += share;
        if (running.empty() || piece.results.empty())
            continue;
        const Model part = modelOf(piece, types.index(), known[running.front()]);
        RunSeries own{{}, takeObserved(piece, types.index(), waiting), series.settings};
        own.settings.budget /= pieces.size();
        for (const std::size_t run : running)
            own.inputs.push_back(inputsOfPiece(part, known[run]));
        const auto outcomes = runWhole(part, own, context.part(done - share, done));
        for (const auto& [run, outcome] : std::views::zip(running, outcomes)) {
            if (outcome) {
                known[run].insert_range(outcome->outputs);
                gather(*results[run], *outcome, types.index());
            } else {
                results[run] = outcome;
            }
        }
        std::erase_if(running, [&](std::size_t run) { return !results[run]; });
    }
    return results;
}

} // namespace fixpoint
