#include "core/infer/types/typed_graph.h"

#include "core/infer/sizes/labels.h"
#include "core/infer/types/callee.h"
#include "core/infer/types/load_failures.h"
#include "core/infer/types/model_checks.h"
#include "core/infer/types/rank_guards.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint {

TypedGraph::TypedGraph(ModelIndex index, InferenceOptions options,
                       std::shared_ptr<OutcomeCache> cache, const std::stop_token& stop,
                       const TypedGraph* earlier)
    : index_(std::move(index)),
      options_(std::move(options)),
      sizes_(options_.surroundings ? options_.surroundings->sizes
                                   : std::make_shared<const InputSizes>(index_, options_)),
      cache_(std::move(cache))
{
    std::optional<EarlierPass> pass;
    if (earlier && earlier->main_ && earlier->cache_ == cache_)
        pass.emplace(earlier->index_, earlier->sizes(), earlier->options_, *earlier->main_);
    main_ = std::make_shared<const ScopeTypes>(
        inferTypes(index_, sizes(), options_, *cache_, stop, pass ? &*pass : nullptr));
    places_.reserve(main_->sites.size());
    order_.reserve(main_->sites.size());
    const EarlierPass open{index_, sizes(), options_, *main_};
    const auto decided = withGuardsDecided(index_, *main_, [&](const TakenBranches& taken) {
        return inferTypes(index_, sizes(), options_, *cache_, stop, &open, taken);
    });
    addScope(decided ? *decided : *main_, {});
    reportLoadFailures();
    if (!options_.surroundings)
        reportFormOfModel(earlier);
    reportPinnedSizes();
    problems_.append_range(labelWarnings(*this));
    sortProblems();
    if (stop.stop_requested())
        main_.reset();
}

void TypedGraph::addScope(const ScopeTypes& types, ScopeId parent)
{
    const ScopeId id{scopes_.size()};
    const auto firstSite = static_cast<std::uint32_t>(sites_.size());
    scopes_.push_back({types.graph, parent, types.caller, types.isCall, types.reach, firstSite,
                       static_cast<std::uint32_t>(types_.size())});
    sites_.append_range(types.sites);
    types_.append_range(types.types);
    stale_.insert_range(types.stale);
    for (Problem problem : types.problems) {
        problem.scope = id;
        problems_.push_back(std::move(problem));
    }
    const std::vector<NodeId>& nodes = index_.graph(types.graph).order;
    for (const NodeId node : nodes)
        places_.push_back({id, node});
    auto child = types.children.begin();
    for (std::size_t position = 0; position < nodes.size(); ++position) {
        for (; child != types.children.end() && child->caller == nodes[position]; ++child) {
            scopes_[id.index].children.emplace_back(scopes_.size());
            addScope(*child, id);
        }
        order_.emplace_back(firstSite + position);
    }
}

/// Each takes the place of the warning that its branch would fail.
void TypedGraph::reportLoadFailures()
{
    const std::vector<Problem> failures = loadFailures(*this);
    std::set<NodeId> failing;
    for (const Problem& failure : failures)
        failing.insert(failure.node);
    std::erase_if(problems_, [&](const Problem& problem) {
        return problem.kind == ProblemKind::Size && failing.contains(problem.node);
    });
    problems_.append_range(failures);
}

void TypedGraph::reportFormOfModel(const TypedGraph* earlier)
{
    problems_.append_range(checkModel(*this));
    names_ = earlier && earlier->names_
                 ? std::make_shared<const NameCheck>(index_, *earlier->names_, earlier->index_)
                 : std::make_shared<const NameCheck>(index_);
    std::vector<ScopeId> scopeByGraph(model().graphs.size());
    for (std::size_t scope = scopes_.size(); scope-- > 0;)
        scopeByGraph[scopes_[scope].graph.index] = ScopeId{scope};
    for (Problem problem : names_->problems()) {
        problem.scope = scopeByGraph[model().nodes[problem.node].graph.index];
        if (problem.scope)
            problems_.push_back(std::move(problem));
    }
}

/// A second number for the same size means that no size is left.
void TypedGraph::reportPinnedSizes()
{
    std::map<const Symbol*, std::pair<std::int64_t, NodeId>> pins;
    std::set<const Symbol*> conflicts;
    for (const SiteId site : order_) {
        const SiteTypes& types = at(site);
        if (!types.result || types.result->outcome.requirements.empty() ||
            types.health != Health::Sound || scope(scopeOf(site)).reach >= Reach::Sometimes)
            continue;
        for (const auto& [condition, reason] : types.result->outcome.requirements) {
            const auto pinned = pinnedSize(condition);
            if (!pinned || !sizes_->find(pinned->first->name))
                continue;
            const auto [symbol, number] = *pinned;
            const NodeId node = nodeIdAt(site);
            const auto [first, isNew] = pins.try_emplace(symbol, number, node);
            if (!isNew && (first->second.first == number || !conflicts.insert(symbol).second))
                continue;
            std::string message =
                fmt::format("{}: it only works where {} is {}: {}", describeNode(model(), node),
                            inQuotes(symbol->name), number, printable(reason));
            if (!isNew)
                message +=
                    fmt::format("; yet {} needs it to be {}",
                                describeNode(model(), first->second.second), first->second.first);
            problems_.push_back({isNew ? Severity::Warning : Severity::Error,
                                 ProblemKind::PinnedSize,
                                 std::move(message),
                                 node,
                                 {},
                                 condition,
                                 scopeOf(site)});
        }
    }
}

/// Also drops repeats: a function's fault in each call, and an unknown operator at each use.
void TypedGraph::sortProblems()
{
    if (problems_.size() < 2)
        return;
    std::vector<std::uint32_t> rank(sites_.size());
    for (std::uint32_t position = 0; position < order_.size(); ++position)
        rank[order_[position].index] = position + 1;
    std::ranges::stable_sort(problems_, {}, [&](const Problem& problem) {
        if (problem.kind == ProblemKind::Unused)
            return UINT32_MAX;
        if (problem.node)
            return rank[site(problem.scope, problem.node).index];
        return problem.kind == ProblemKind::DanglingInput ? UINT32_MAX : 0;
    });
    std::set<std::tuple<Severity, ProblemKind, NodeId, ValueId>> seen;
    std::set<std::pair<std::string_view, std::string_view>> unknownOperators;
    std::erase_if(problems_, [&](const Problem& problem) {
        if (problem.kind == ProblemKind::Malformed && problem.scope == mainScope)
            return false;
        if (problem.kind != ProblemKind::UnknownOperator)
            return !seen.emplace(problem.severity, problem.kind, problem.node, problem.value)
                        .second;
        const Node& node = model().nodes[problem.node];
        return !unknownOperators.emplace(node.domain, node.opType).second;
    });
}

ScopeId TypedGraph::scopeOf(SlotId slot) const
{
    const auto after = std::ranges::upper_bound(scopes_, slot.index, {}, &Scope::firstSlot);
    return ScopeId{static_cast<std::size_t>(after - scopes_.begin()) - 1};
}

std::vector<ScopeId> TypedGraph::scopesInside(SiteId site) const
{
    const auto found = std::ranges::equal_range(
        scope(scopeOf(site)).children, index_.position(nodeIdAt(site)), {},
        [&](ScopeId child) { return index_.position(scope(child).caller); });
    return {found.begin(), found.end()};
}

ScopeId TypedGraph::firstScopeOf(GraphId graph) const
{
    const auto found = std::ranges::find(scopes_, graph, &Scope::graph);
    return found == scopes_.end() ? ScopeId{} : ScopeId{std::size_t(found - scopes_.begin())};
}

std::vector<std::string> TypedGraph::pathOf(ScopeId id) const
{
    const Scope& inner = scope(id);
    if (!inner.parent)
        return {};
    std::vector<std::string> path = pathOf(inner.parent);
    path.push_back(model().nameOf(inner.caller));
    if (const Attribute* holder = model().nodes[inner.caller].attributeHolding(inner.graph))
        path.push_back(holder->name);
    return path;
}

ValueId TypedGraph::valueAt(SlotId slot) const
{
    const Scope& owner = scope(scopeOf(slot));
    return index_.graph(owner.graph).values[slot.index - owner.firstSlot];
}

SlotId TypedGraph::input(SiteId site, std::size_t index) const
{
    const ValueId value = nodeAt(site).input(index);
    return value ? slot(scopeOf(site), value) : SlotId{};
}

SlotId TypedGraph::output(SiteId site, std::size_t index) const
{
    const ValueId value = nodeAt(site).output(index);
    return value ? slot(scopeOf(site), value) : SlotId{};
}

SiteId TypedGraph::producer(SlotId slot) const
{
    const NodeId node = index_.definition(valueAt(slot)).producer;
    return node ? site(scopeOf(slot), node) : SiteId{};
}

std::size_t TypedGraph::count(Severity severity) const
{
    return static_cast<std::size_t>(std::ranges::count(problems_, severity, &Problem::severity));
}

} // namespace fixpoint
