#include "core/layout/layout.h"

#include <algorithm>

namespace fixpoint {

std::vector<bool> shapeArithmetic(const TypedGraph& types, ScopeId scope)
{
    std::vector<bool> hidden(types.model().nodes.size());
    for (const NodeId node : types.index().graph(types.scope(scope).graph).order) {
        hidden[node.index] =
            std::ranges::all_of(types.model().nodes[node].outputs, [&](ValueId output) {
                if (!output || types.index().definition(output).isOutput)
                    return false;
                const std::optional<Contents>& contents =
                    types.type(types.slot(scope, output)).contents;
                return contents && std::ranges::all_of(*contents, &Element::isKnown);
            });
    }
    return hidden;
}

std::vector<bool> allButNeighbourhood(const ModelIndex& index, NodeId centre)
{
    constexpr int radius = 4;
    std::vector<bool> hidden(index.model().nodes.size(), true);
    hidden[centre.index] = false;
    for (const bool goesUp : {true, false}) {
        std::vector<NodeId> ring{centre};
        for (int step = 0; step < radius; ++step) {
            std::vector<NodeId> next;
            const auto reach = [&](NodeId node) {
                if (node && hidden[node.index]) {
                    hidden[node.index] = false;
                    next.push_back(node);
                }
            };
            for (const NodeId node : ring) {
                for (const ValueId value :
                     goesUp ? index.reads(node) : index.model().nodes[node].outputs) {
                    if (value && goesUp)
                        reach(index.definition(value).producer);
                    for (const Use& use :
                         value && !goesUp ? index.uses(value) : std::span<const Use>())
                        reach(use.node);
                }
            }
            ring = std::move(next);
        }
    }
    return hidden;
}

} // namespace fixpoint
