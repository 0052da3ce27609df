#include "core/repair/cone.h"

#include "core/explain/sources.h"

#include <unordered_set>

namespace fixpoint {

std::vector<SlotId> Cone::pathFrom(SlotId slot) const
{
    std::vector<SlotId> path;
    for (; towardsFailure.contains(slot); slot = towardsFailure.at(slot))
        path.push_back(slot);
    return path;
}

Cone coneOf(const TypedGraph& types, SiteId site)
{
    constexpr std::size_t largest = 900;
    constexpr std::size_t mostFollowedInputs = 32;
    Cone cone{.sites = {{site, 0}}};
    std::unordered_map<SlotId, int> distances;
    std::unordered_set<NodeId> nodes{types.nodeIdAt(site)};
    const auto reach = [&](SlotId slot, SlotId from) {
        if (!cone.towardsFailure.try_emplace(slot, from).second)
            return;
        const int distance = distances[slot] = from ? distances[from] + 1 : 1;
        cone.values.push_back(slot);
        // The input of a body or function is one of its caller's.
        const Scope& scope = types.scope(types.scopeOf(slot));
        SiteId source = types.producer(slot);
        if (!source && scope.parent)
            source = types.site(scope.parent, scope.caller);
        if (source && !types.index().isStoredConstant(types.valueAt(slot)) &&
            nodes.insert(types.nodeIdAt(source)).second)
            cone.sites.emplace_back(source, distance);
    };
    std::vector<SlotId> inputs;
    for (std::size_t input = 0; input < types.nodeAt(site).inputs.size(); ++input)
        inputs.push_back(types.input(site, input));
    for (const ScopeId body : types.scopesInside(site)) {
        for (const Declaration& result : *types.model().graphs[types.scope(body).graph].outputs)
            inputs.push_back(types.slot(body, result.value));
    }
    std::erase(inputs, SlotId{});
    for (const SlotId input : mostTelling(types, std::move(inputs), mostFollowedInputs))
        reach(input, {});
    for (std::size_t next = 0; next < cone.values.size() && cone.values.size() < largest; ++next) {
        for (const SlotId source :
             mostTelling(types, sourcesOf(types, cone.values[next]), mostFollowedInputs))
            reach(source, cone.values[next]);
    }
    return cone;
}

} // namespace fixpoint
