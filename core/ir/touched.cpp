#include "core/ir/touched.h"

#include "core/ir/model_changes.h"
#include "core/support/sorted.h"

namespace fixpoint {
namespace {

template <class Entry>
void addDiffering(std::vector<ValueId>& values, const Shared<std::vector<Entry>>& a,
                  const Shared<std::vector<Entry>>& b)
{
    if (listSameValues(a, b))
        return;
    for (const auto* list : {&*a, &*b})
        std::ranges::transform(*list, std::back_inserter(values), &Entry::value);
}

} // namespace

Touched::Touched(const ModelIndex& before, const ModelIndex& after)
    : nodes(editedNodes(before.model(), after.model())),
      values(editedValues(before.model(), after.model()))
{
    for (std::size_t node = 0; node < after.model().nodes.size(); ++node) {
        if (before.contains(NodeId{node}) != after.contains(NodeId{node}))
            nodes.emplace_back(node);
    }
    for (const NodeId node : nodes) {
        for (const ModelIndex* index : {&before, &after}) {
            if (!index->contains(node))
                continue;
            values.append_range(index->ports().inputs(node));
            values.append_range(index->ports().outputs(node));
        }
    }
    for (const GraphId id : editedGraphs(before.model(), after.model())) {
        if (id.index >= std::min(before.model().graphs.size(), after.model().graphs.size()))
            continue;
        const Graph& was = before.model().graphs[id];
        const Graph& is = after.model().graphs[id];
        addDiffering(values, was.inputs, is.inputs);
        addDiffering(values, was.outputs, is.outputs);
        addDiffering(values, was.initializers, is.initializers);
    }
    std::erase(values, ValueId{});
    sortUnique(nodes);
    sortUnique(values);
}

} // namespace fixpoint
