#include "core/layout/layout.h"

#include <algorithm>

namespace fixpoint {
namespace {

std::vector<NodeId> producersFor(const ModelIndex& index, NodeId node)
{
    std::vector<NodeId> producers;
    for (const ValueId value : index.reads(node)) {
        if (value)
            producers.push_back(index.definition(value).producer);
    }
    return producers;
}

std::vector<NodeId> readersOf(const ModelIndex& index, NodeId node)
{
    std::vector<NodeId> readers;
    for (const ValueId value : index.ports().outputs(node)) {
        if (!value)
            continue;
        for (const Use& use : index.uses(value))
            readers.push_back(use.node);
    }
    return readers;
}

} // namespace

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
                std::ranges::for_each(goesUp ? producersFor(index, node) : readersOf(index, node),
                                      reach);
            }
            ring = std::move(next);
        }
    }
    return hidden;
}

} // namespace fixpoint
