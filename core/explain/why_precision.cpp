#include "core/explain/why.h"
#include "core/transform/precision/width_preferences.h"

namespace fixpoint {

Explanation whyKeptSingle(const TypedGraph& types, SlotId slot, std::span<const Rewrite> rewrites)
{
    Explanation result;
    const bool isSingle = types.type(slot).dtype == DType::Float32;
    std::unordered_map<NodeId, const Rewrite*> kept;
    for (const Rewrite& rewrite : rewrites) {
        if ((rewrite.pattern == widensLayer || (isSingle && rewrite.pattern == keepsSingle)) &&
            types.index().contains(rewrite.node))
            kept[rewrite.node] = &rewrite;
    }
    const ValueId value = types.valueAt(slot);
    NodeId node = types.index().definition(value).producer;
    for (const Use& use : types.index().uses(value)) {
        if (!kept.contains(node))
            node = use.node;
    }
    for (int depth = 0; auto entry = kept.extract(node); ++depth) {
        const ScopeId scope = types.firstScopeOf(types.model().nodes[node].graph);
        const ValueId output = types.model().nodes[node].output(0);
        const SlotId shown = output ? types.slot(scope, output) : slot;
        result.path.push_back(shown);
        result.links.push_back({entry.mapped()->sentence, shown, types.site(scope, node), depth});
        node = entry.mapped()->cause;
    }
    return result;
}

} // namespace fixpoint
