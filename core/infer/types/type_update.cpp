#include "core/infer/types/type_update.h"

#include "core/ir/model_changes.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

bool hasProblem(const ScopeTypes& scope, ProblemKind kind)
{
    return std::ranges::contains(scope.problems, kind, &Problem::kind) ||
           std::ranges::any_of(scope.children,
                               [&](const ScopeTypes& child) { return hasProblem(child, kind); });
}

class MainScopeUpdate {
public:
    MainScopeUpdate(const Pass& pass, const EarlierPass& earlier, ScopePass& scope,
                    ScopeTypes& types)
        : index_(pass.index),
          before_(earlier.index),
          old_(earlier.types),
          scope_(scope),
          types_(types),
          unknown_(pass.unknown),
          needsVisit_(index_.model().nodes.size())
    {
        markEdits();
        markEditedDeclarations(&Graph::outputs);
        markEditedDeclarations(&Graph::valueInfo);
        // A message names things that may have changed, so it is written anew.
        for (const Problem& problem : old_.problems)
            mark(problem.node);
        if (earlier.options.staleBeforeEdits != pass.options.staleBeforeEdits)
            std::ranges::for_each(old_.stale, [&](ValueId value) { markProducer(value); });
        for (const ScopeTypes& child : old_.children) {
            if (!holdsAsItWas(child))
                mark(child.caller);
        }
        for (NodeId node : pass.taken | std::views::keys) {
            for (; node; node = index_.graph(index_.model().nodes[node].graph).owner)
                mark(node);
        }
    }

    void run()
    {
        takeOverValues();
        scope_.noteWiringProblems();
        typeSources();
        for (std::uint32_t position = 0; const NodeId node : index_.graph(Model::mainGraph).order) {
            SiteTypes& site = types_.sites[position++];
            if (site.health != Health::Sound || !before_.contains(node) || hasStaleBodies(node))
                needsVisit_[node.index] = true;
            if (!needsVisit_[node.index])
                takeOver(node, site);
            else if (!visit(node))
                return forgetFrom(position);
        }
        for (const ValueId value : old_.stale) {
            if (const NodeId producer = producerOf(value); producer && !needsVisit_[producer.index])
                types_.stale.push_back(value);
        }
    }

private:
    NodeId producerOf(ValueId value) const
    {
        return index_.contains(value) ? index_.definition(value).producer : NodeId{};
    }

    void mark(NodeId node)
    {
        if (index_.contains(node))
            needsVisit_[node.index] = true;
    }

    void markProducer(ValueId value) { mark(producerOf(value)); }

    void markEdits()
    {
        const Model& was = before_.model();
        const Model& is = index_.model();
        editedInnerGraphs_.insert_range(editedGraphs(was, is));
        const auto markGraphsOf = [&](auto id, auto table) {
            for (const Model* model : {&was, &is}) {
                if (id.index < (model->*table).size())
                    editedInnerGraphs_.insert((model->*table)[id].graph);
            }
        };
        for (const NodeId node : editedNodes(was, is)) {
            mark(node);
            markGraphsOf(node, &Model::nodes);
        }
        // A size that depends on data is named after its value.
        for (const ValueId value : editedValues(was, is)) {
            markProducer(value);
            markGraphsOf(value, &Model::values);
        }
        editedInnerGraphs_.erase(Model::mainGraph);
    }

    void markEditedDeclarations(Shared<std::vector<Declaration>> Graph::* list)
    {
        std::span<const Declaration> was = *(before_.model().main().*list);
        std::span<const Declaration> is = *(index_.model().main().*list);
        if (was.data() == is.data())
            return;
        const auto isSame = [](const Declaration& a, const Declaration& b) {
            return a.value == b.value && a.type == b.type;
        };
        // Only what lies between the common start and the common end can differ.
        while (!was.empty() && !is.empty() && isSame(was.front(), is.front())) {
            was = was.subspan(1);
            is = is.subspan(1);
        }
        while (!was.empty() && !is.empty() && isSame(was.back(), is.back())) {
            was = was.first(was.size() - 1);
            is = is.first(is.size() - 1);
        }
        for (const auto differing : {was, is}) {
            for (const Declaration& declaration : differing)
                markProducer(declaration.value);
        }
    }

    /// Whether an inner scope would give the same for the same inputs, and has nothing to report.
    bool holdsAsItWas(const ScopeTypes& scope) const
    {
        return !editedInnerGraphs_.contains(scope.graph) && scope.problems.empty() &&
               scope.stale.empty() &&
               std::ranges::all_of(scope.children,
                                   [&](const ScopeTypes& child) { return holdsAsItWas(child); });
    }

    /// What a node gave stands until it is visited. Any other value starts as in a fresh pass.
    void takeOverValues()
    {
        const std::size_t count = types_.types.size();
        types_.types = old_.types;
        types_.types.resize(count, unknown_);
        types_.health = old_.health;
        types_.health.resize(count);
        types_.followsStale = old_.followsStale;
        types_.followsStale.resize(count);
        for (const ValueId value : index_.graph(Model::mainGraph).values) {
            if (!index_.definition(value).producer)
                sources_.push_back(value);
        }
        std::ranges::for_each(sources_, [&](ValueId value) { forget(value); });
    }

    void forget(ValueId value)
    {
        if (!value)
            return;
        const std::uint32_t slot = index_.definition(value).slot;
        types_.types[slot] = unknown_;
        types_.health[slot] = Health::Sound;
        types_.followsStale[slot] = false;
    }

    void typeSources()
    {
        for (const Initializer& initializer : *index_.model().main().initializers) {
            const ValueId value = initializer.value;
            const std::uint32_t slot = index_.definition(value).slot;
            if (slot < old_.types.size() && !before_.definition(value).isInput() &&
                before_.initializerOf(value) == &*initializer.tensor)
                types_.types[slot] = old_.types[slot];
            else
                scope_.typeInitializer(initializer);
        }
        const bool hasSameInputs =
            before_.model().main().inputs.sharesWith(index_.model().main().inputs);
        for (const Declaration& input : *index_.model().main().inputs) {
            const Definition& source = index_.definition(input.value);
            if (hasSameInputs && !source.isInitializer() &&
                !before_.definition(input.value).isInitializer())
                types_.types[source.slot] = old_.types[source.slot];
            else
                scope_.typeInput(input, nullptr, false);
        }
        std::ranges::for_each(sources_, [&](ValueId value) { passOn(value); });
    }

    bool hasChanged(ValueId value) const
    {
        const std::uint32_t slot = index_.definition(value).slot;
        return slot >= old_.types.size() || types_.types[slot] != old_.types[slot] ||
               types_.health[slot] != old_.health[slot] ||
               types_.followsStale[slot] != old_.followsStale[slot];
    }

    void passOn(ValueId value)
    {
        if (!value || !hasChanged(value))
            return;
        for (const Use& use : index_.uses(value))
            needsVisit_[use.node.index] = true;
    }

    bool hasStaleBodies(NodeId node) const
    {
        if (!index_.ports().traits(node).hasBodies)
            return false;
        // A value that nothing produces is reported at its first reader, which may lie in a body.
        return !editedInnerGraphs_.empty() ||
               std::ranges::any_of(index_.reads(node), [&](ValueId read) {
                   return hasChanged(read) || !index_.definition(read).exists();
               });
    }

    bool visit(NodeId node)
    {
        const std::span<const ValueId> outputs = index_.ports().outputs(node);
        std::ranges::for_each(outputs, [&](ValueId output) { forget(output); });
        const bool goesOn = scope_.visit(node);
        std::ranges::for_each(outputs, [&](ValueId output) { passOn(output); });
        return goesOn;
    }

    /// Where a pass ends early, the rest is unknown.
    void forgetFrom(std::uint32_t position)
    {
        for (const NodeId node : index_.graph(Model::mainGraph).order | std::views::drop(position))
            std::ranges::for_each(index_.ports().outputs(node),
                                  [&](ValueId output) { forget(output); });
    }

    void takeOver(NodeId node, SiteTypes& site)
    {
        const std::uint32_t position = before_.position(node);
        site = old_.sites[position];
        if (!old_.children.empty())
            types_.children.append_range(
                std::ranges::equal_range(old_.children, position, {}, [&](const ScopeTypes& child) {
                    return before_.position(child.caller);
                }));
    }

    const ModelIndex& index_;
    const ModelIndex& before_;
    const ScopeTypes& old_;
    ScopePass& scope_;
    ScopeTypes& types_;
    const Type* unknown_;
    /// The values that no node produces.
    std::vector<ValueId> sources_;
    /// By node. After the pass, it tells which were visited.
    std::vector<bool> needsVisit_;
    std::set<GraphId> editedInnerGraphs_;
};

} // namespace

bool canUpdate(const Pass& pass, const EarlierPass& earlier)
{
    const Model& was = earlier.index.model();
    const Model& is = pass.index.model();
    const auto isInOrder = [](const ModelIndex& index) {
        return std::ranges::all_of(index.graphs(), [&](GraphId graph) {
            return index.graph(graph).cycles.empty() && index.graph(graph).redefinitions.empty();
        });
    };
    // Then a value that both snapshots have is in the same slot in both.
    const auto keepsGraph = [&](ValueId value) {
        return value.index >= std::min(was.values.size(), is.values.size()) ||
               was.values[value].graph == is.values[value].graph;
    };
    return was.header.sharesWith(is.header) && was.functions.sharesWith(is.functions) &&
           std::ranges::equal(earlier.sizes.all(), pass.sizes.all()) &&
           earlier.options.imitateOnnx == pass.options.imitateOnnx && isInOrder(earlier.index) &&
           isInOrder(pass.index) && !hasProblem(earlier.types, ProblemKind::Limit) &&
           std::ranges::all_of(editedValues(was, is), keepsGraph);
}

void updateMainScope(const Pass& pass, const EarlierPass& earlier, ScopePass& scope,
                     ScopeTypes& types)
{
    MainScopeUpdate(pass, earlier, scope, types).run();
}

} // namespace fixpoint
