#include "core/infer/types/rank_guards.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace fixpoint {
namespace {

/// Each costs two passes over what follows it.
constexpr std::size_t mostTriedGuards = 4;

bool differInRank(const ModelIndex& index, const ScopeTypes& a, const ScopeTypes& b)
{
    const auto rankIn = [&](const ScopeTypes& scope, ValueId value) {
        return index.model().values[value].graph == scope.graph
                   ? scope.types[index.definition(value).slot]->rank()
                   : std::nullopt;
    };
    const auto& graphs = index.model().graphs;
    return std::ranges::any_of(std::views::zip(*graphs[a.graph].outputs, *graphs[b.graph].outputs),
                               [&](const auto& pair) {
                                   const auto first = rankIn(a, std::get<0>(pair).value);
                                   const auto second = rankIn(b, std::get<1>(pair).value);
                                   return first && second && first != second;
                               });
}

/// A node in a call or a loop may take another branch each time.
bool runsOnce(const ModelIndex& index, const ScopeTypes& around, const ScopeTypes& child)
{
    const Operator* op = around.sites[index.position(child.caller)].op;
    return op && op->kinds.placement == Placement::BothBranches && child.reach != Reach::Never;
}

NodeId nextGuard(const ModelIndex& index, const ScopeTypes& scope, const std::set<NodeId>& tried)
{
    if (scope.failed)
        return {};
    const ScopeTypes* previous = nullptr;
    for (const ScopeTypes& child : scope.children) {
        if (!runsOnce(index, scope, child))
            continue;
        if (previous && previous->caller == child.caller && !tried.contains(child.caller) &&
            differInRank(index, *previous, child))
            return child.caller;
        if (const NodeId inner = nextGuard(index, child, tried))
            return inner;
        previous = &child;
    }
    return {};
}

bool failsIn(const ScopeTypes& scope, GraphId graph)
{
    if (scope.graph == graph)
        return scope.failed;
    return std::ranges::any_of(scope.children,
                               [&](const ScopeTypes& child) { return failsIn(child, graph); });
}

} // namespace

std::optional<ScopeTypes>
withGuardsDecided(const ModelIndex& index, const ScopeTypes& open,
                  const std::function<ScopeTypes(const TakenBranches&)>& inferWith)
{
    std::optional<ScopeTypes> decided;
    TakenBranches taken;
    for (std::set<NodeId> tried; tried.size() < mostTriedGuards;) {
        const NodeId guard = nextGuard(index, decided ? *decided : open, tried);
        if (!guard)
            break;
        tried.insert(guard);
        const GraphId graph = index.model().nodes[guard].graph;
        taken[guard] = true;
        ScopeTypes ifTrue = inferWith(taken);
        taken[guard] = false;
        ScopeTypes ifFalse = inferWith(taken);
        const bool needsTrue = failsIn(ifFalse, graph);
        if (needsTrue == failsIn(ifTrue, graph)) {
            taken.erase(guard);
            continue;
        }
        taken[guard] = needsTrue;
        decided = std::move(needsTrue ? ifTrue : ifFalse);
    }
    return decided;
}

} // namespace fixpoint
