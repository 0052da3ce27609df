#include "core/repair/excerpt.h"

#include "core/infer/analysis.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// An excerpt is measured in the inputs and outputs of its nodes, which inference has to visit.
constexpr std::size_t portsUpstream = 300;
constexpr std::size_t portsDownstream = 300;
constexpr std::size_t widestFailingNode = 1000;
constexpr std::size_t mostFollowedReaders = 16;
/// What a dangling input was meant to read is most likely made just before it.
constexpr std::uint32_t nodesBeforeDanglingInput = 32;

std::size_t portCountOf(const Node& node)
{
    return node.inputs.size() + node.outputs.size();
}

bool standsAlone(const TypedGraph& types, SiteId site)
{
    return types.scopesInside(site).empty() && !hasBodies(types.nodeAt(site).attributes) &&
           !hasReferences(types.nodeAt(site).attributes);
}

/// Gathers the nodes around a problem, within its scope.
class Neighbourhood {
public:
    Neighbourhood(const TypedGraph& types, const Problem& problem)
        : types_(types),
          index_(types.index()),
          scope_(problem.scope),
          graph_(types.scope(scope_).graph),
          nodes_{problem.node},
          isTaken_{problem.node}
    {
        portsLeft_ = portsUpstream;
        if (problem.kind == ProblemKind::DanglingInput)
            takeNodesBefore(problem.node);
        takeProducers();
        portsLeft_ = portsDownstream;
        takeReaders();
    }

    std::vector<NodeId> inOrder() &&
    {
        std::ranges::sort(nodes_, {}, [&](NodeId node) { return index_.position(node); });
        return std::move(nodes_);
    }

private:
    void take(NodeId id)
    {
        if (!id || isTaken_.contains(id) || index_.ports().traits(id).isConstant)
            return;
        const Node& node = types_.model().nodes[id];
        if (node.graph != graph_ || portCountOf(node) > portsLeft_ ||
            !standsAlone(types_, types_.site(scope_, id)))
            return;
        portsLeft_ -= portCountOf(node);
        isTaken_.insert(id);
        nodes_.push_back(id);
    }

    void takeNodesBefore(NodeId node)
    {
        const std::uint32_t position = index_.position(node);
        for (std::uint32_t back = 1; back <= std::min(position, nodesBeforeDanglingInput); ++back)
            take(index_.graph(graph_).order[position - back]);
    }

    void takeProducers()
    {
        for (std::size_t next = 0; next < nodes_.size();) {
            for (const ValueId input : index_.ports().inputs(nodes_[next++])) {
                if (input)
                    take(index_.definition(input).producer);
            }
        }
    }

    void takeReaders()
    {
        for (std::size_t next = 0; next < nodes_.size();) {
            for (const ValueId output : index_.ports().outputs(nodes_[next++])) {
                if (!output || index_.uses(output).size() > mostFollowedReaders)
                    continue;
                for (const Use& use : index_.uses(output))
                    take(use.node);
            }
        }
    }

    const TypedGraph& types_;
    const ModelIndex& index_;
    ScopeId scope_;
    GraphId graph_;
    std::vector<NodeId> nodes_;
    std::unordered_set<NodeId> isTaken_;
    std::size_t portsLeft_ = 0;
};

} // namespace

/// Copies some nodes of one scope, with the constants that they read.
class Excerpter::Cut {
public:
    Cut(const Excerpter& whole, ScopeId scope)
        : whole_(whole),
          index_(whole.types_.index()),
          model_(index_.model()),
          scope_(scope),
          bound_{whole.sizes_},
          unbound_{whole.unboundSizes_}
    {
        excerpt_.model.header = model_.header;
        excerpt_.options.operators = whole.types_.options().operators;
        const GraphId graph = whole.types_.scope(scope).graph;
        if (const Function* function = model_.functionAround(graph))
            excerpt_.model.header.edit().opsets = function->opsets;
        if (whole.types_.options().staleBeforeEdits)
            excerpt_.options.staleBeforeEdits.emplace();
    }

    Excerpt of(std::span<const NodeId> nodes) &&
    {
        isInside_.insert_range(nodes);
        for (const NodeId node : nodes)
            copy(node);
        for (std::size_t position = 0; position < excerpt_.values.size(); ++position)
            declare(ValueId{position});
        excerpt_.model.graphs.add(std::move(graph_));
        excerpt_.options.surroundings = std::make_shared<const Surroundings>(std::move(bound_));
        excerpt_.unbound = std::make_shared<const Surroundings>(std::move(unbound_));
        return std::move(excerpt_);
    }

private:
    struct Readers {
        std::size_t all = 0;
        std::size_t sound = 0;
    };

    void copy(NodeId id)
    {
        Node node = model_.nodes[id];
        node.graph = Model::mainGraph;
        for (ValueId& input : node.inputs) {
            if (!input)
                continue;
            ++readersInside_[input].all;
            readersInside_[input].sound += whole_.isSound_[id.index] ? 1 : 0;
            input = copy(input);
        }
        for (ValueId& output : node.outputs)
            output = output ? copy(output) : output;
        graph_.nodes.edit().push_back(excerpt_.model.nodes.add(std::move(node)));
        excerpt_.nodes.push_back(id);
    }

    ValueId copy(ValueId value)
    {
        const auto [known, isNew] = copies_.try_emplace(value, ValueId{excerpt_.values.size()});
        const ValueId own = known->second;
        if (isNew) {
            excerpt_.model.values.add({model_.values[value].name, Model::mainGraph});
            excerpt_.values.push_back(value);
            define(value, own);
        }
        return own;
    }

    void define(ValueId value, ValueId own)
    {
        const Definition& source = index_.definition(value);
        const Graph& owner = model_.graphs[model_.values[value].graph];
        if (!source.exists() || isInside_.contains(source.producer))
            return;
        if (source.isInitializer())
            graph_.initializers.edit().push_back(
                {own, (*owner.initializers)[source.initializer].tensor});
        if (source.isInput() && &owner == &model_.main()) {
            graph_.inputs.edit().push_back({own, (*owner.inputs)[source.input].type});
        } else if (source.producer && index_.isStoredConstant(value) &&
                   !hasReferences(model_.nodes[source.producer].attributes)) {
            isInside_.insert(source.producer);
            copy(source.producer);
        } else if (!source.isInitializer()) {
            graph_.inputs.edit().push_back({own});
            bound_.types[own] = typeIn(whole_.types_, value);
            unbound_.types[own] = typeIn(whole_.unbound_, value);
        }
    }

    /// Bindings can change which scopes there are; then the bound type has to do.
    const Type& typeIn(const TypedGraph& types, ValueId value) const
    {
        const bool hasSameScopes = types.scopes().size() == whole_.types_.scopes().size() &&
                                   types.scope(scope_).graph == whole_.types_.scope(scope_).graph;
        const TypedGraph& source = hasSameScopes ? types : whole_.types_;
        return source.type(source.slot(scope_, value));
    }

    /// A value that is read outside becomes an output, so that no edit takes it for unused.
    void declare(ValueId own)
    {
        const ValueId value = excerpt_.original(own);
        const Facts& facts = whole_.facts_[value.index];
        const Readers inside = readersInside_[value];
        if (!index_.definition(value).exists() || bound_.types.contains(own))
            return;
        if (facts.valueInfo)
            graph_.valueInfo.edit().push_back({own, facts.valueInfo->type});
        if (facts.output)
            graph_.outputs.edit().push_back({own, facts.output->type});
        else if (index_.uses(value).size() > inside.all)
            graph_.outputs.edit().push_back({own, {typeIn(whole_.types_, value).category}});
        if (facts.soundReaders > inside.sound)
            excerpt_.reliedOn.push_back(own);
        if (const auto& stale = whole_.types_.options().staleBeforeEdits;
            stale && stale->contains(value))
            excerpt_.options.staleBeforeEdits->insert(own);
    }

    const Excerpter& whole_;
    const ModelIndex& index_;
    const Model& model_;
    ScopeId scope_;
    Excerpt excerpt_;
    Graph graph_;
    Surroundings bound_;
    Surroundings unbound_;
    std::unordered_set<NodeId> isInside_;
    /// Both by the values of the whole model.
    std::unordered_map<ValueId, ValueId> copies_;
    std::unordered_map<ValueId, Readers> readersInside_;
};

Excerpter::Excerpter(const TypedGraph& types)
    : types_(types),
      unbound_(types.options().bindings.empty()
                   ? types
                   : Inferencer().types(types.model(), {.operators = types.options().operators})),
      sizes_(std::make_shared<const InputSizes>(types.sizes())),
      unboundSizes_(std::make_shared<const InputSizes>(unbound_.sizes())),
      facts_(types.model().values.size()),
      isSound_(types.model().nodes.size())
{
    const ModelIndex& index = types.index();
    for (const SiteId site : types.order()) {
        const NodeId node = types.nodeIdAt(site);
        if (types.at(site).health != Health::Sound || isSound_[node.index])
            continue;
        isSound_[node.index] = true;
        for (const ValueId input : index.ports().inputs(node)) {
            if (input)
                ++facts_[input.index].soundReaders;
        }
    }
    for (const GraphId id : index.graphs()) {
        const Graph& graph = types.model().graphs[id];
        for (const Declaration& entry : *graph.valueInfo)
            facts_[entry.value.index].valueInfo = &entry;
        for (const Declaration& output : *graph.outputs) {
            facts_[output.value.index].output = &output;
            // The node around a body or function reads its outputs.
            const NodeId producer = index.definition(output.value).producer;
            if (id != Model::mainGraph && (!producer || isSound_[producer.index]))
                ++facts_[output.value.index].soundReaders;
        }
    }
}

std::optional<Excerpt> Excerpter::around(const Problem& problem) const
{
    if (!problem.node || portCountOf(types_.model().nodes[problem.node]) > widestFailingNode ||
        !standsAlone(types_, types_.site(problem.scope, problem.node)))
        return std::nullopt;
    return Cut(*this, problem.scope).of(Neighbourhood(types_, problem).inOrder());
}

void Excerpt::translate(Fix& fix) const
{
    const auto restore = [&](auto& id) { id = original(id); };
    for (Edit& edit : fix.edits)
        visitIds(edit, restore);
    restore(fix.node);
    restore(fix.value);
    std::ranges::for_each(fix.retyped, restore);
}

bool Excerpt::disturbsOutside(const TypedGraph& before, const TypedGraph& after) const
{
    return std::ranges::any_of(
        reliedOn, [&](ValueId value) { return before.type(value) != after.type(value); });
}

std::vector<ValueId> retypedValues(const TypedGraph& before, const TypedGraph& after)
{
    std::vector<ValueId> values;
    for (const ValueId value : before.index().graph(Model::mainGraph).values) {
        const SiteId producer = before.producer(before.slot(mainScope, value));
        const bool wasSound = !producer || before.at(producer).health == Health::Sound;
        if (wasSound && after.index().contains(value) && before.type(value) != after.type(value))
            values.push_back(value);
    }
    return values;
}

} // namespace fixpoint
