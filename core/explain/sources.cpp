#include "core/explain/sources.h"

#include "core/infer/types/callee.h"
#include "core/support/text.h"

#include <algorithm>
#include <numeric>

namespace fixpoint {

std::vector<SlotId> sourcesOf(const TypedGraph& types, SlotId slot)
{
    std::vector<SlotId> sources;
    const Definition& definition = types.index().definition(types.valueAt(slot));
    const Scope& scope = types.scope(types.scopeOf(slot));
    if (const SiteId site = types.producer(slot)) {
        const std::vector<ScopeId> bodies = types.scopesInside(site);
        for (const ScopeId body : bodies) {
            const auto& results = *types.model().graphs[types.scope(body).graph].outputs;
            // A Loop's body returns its condition first, so outputs line up at the end.
            const std::size_t extra = traitsOf(types.at(site).op).hasLoopControl ? 1 : 0;
            if (types.scope(body).reach != Reach::Never &&
                definition.output + extra < results.size())
                sources.push_back(types.slot(body, results[definition.output + extra].value));
        }
        const bool isCall = !bodies.empty() && types.scope(bodies[0]).isCall;
        for (std::size_t input = 0; !isCall && input < types.nodeAt(site).inputs.size(); ++input)
            sources.push_back(types.input(site, input));
    } else if (scope.parent && definition.isInput()) {
        sources.push_back(types.input(types.site(scope.parent, scope.caller), definition.input));
    }
    std::erase(sources, SlotId{});
    return sources;
}

std::vector<SlotId> mostTelling(const TypedGraph& types, std::vector<SlotId> slots,
                                std::size_t count)
{
    if (slots.size() <= count)
        return slots;
    // Equal types have one address.
    std::unordered_map<const Type*, std::size_t> frequency;
    std::vector<std::size_t> earlierAlike;
    for (const SlotId slot : slots)
        earlierAlike.push_back(frequency[&types.type(slot)]++);
    std::vector<std::size_t> positions(slots.size());
    std::ranges::iota(positions, 0);
    std::ranges::stable_sort(positions, {}, [&](std::size_t position) {
        return std::pair(earlierAlike[position], frequency.at(&types.type(slots[position])));
    });
    positions.resize(count);
    std::ranges::sort(positions);
    std::vector<SlotId> kept;
    for (const std::size_t position : positions)
        kept.push_back(slots[position]);
    return kept;
}

std::string describeOrigin(const TypedGraph& types, SlotId slot)
{
    const ValueId value = types.valueAt(slot);
    const std::string name = inQuotes(types.model().values[value].name);
    const Definition& definition = types.index().definition(value);
    if (types.index().isStoredConstant(value))
        return "the constant " + name;
    if (definition.producer)
        return describeNode(types.model(), definition.producer);
    return definition.exists() ? "input " + name : name + ", which nothing produces";
}

} // namespace fixpoint
