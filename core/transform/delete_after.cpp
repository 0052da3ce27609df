#include "core/transform/delete_after.h"

#include "core/edit/declare.h"
#include "core/support/text.h"
#include "core/transform/dead_parts.h"

#include <algorithm>

namespace fixpoint {

FIXPOINT_EDIT(DeleteAfter)

std::string DeleteAfter::describe(const Model& before) const
{
    return "Delete everything after " + inQuotes(before.values[value].name);
}

void DeleteAfter::apply(Draft& draft) const
{
    const ModelIndex& index = draft.before();
    const GraphId graph = index.model().values[value].graph;
    draft.promise() = {.changesNumbers = graph != Model::mainGraph,
                       .ports = {.outputsMayChange = true}};
    std::unordered_set<ValueId> behind{value};
    for (const NodeId node : index.graph(graph).order) {
        if (std::ranges::any_of(index.reads(node),
                                [&](ValueId read) { return behind.contains(read); }))
            behind.insert_range(index.model().nodes[node].outputs);
    }
    std::vector<Declaration>& outputs = draft.graph(graph).outputs.edit();
    const auto isBehind = [&](const Declaration& output) { return behind.contains(output.value); };
    // In the place of the first that goes, since a body's outputs count by position.
    const auto place = std::ranges::find_if(outputs, isBehind) - outputs.begin();
    std::erase_if(outputs, isBehind);
    outputs.insert(outputs.begin() + place, {value, declarableType(draft.types(), value)});
    draft.settle();
    removeDeadParts(draft);
    if (graph == Model::mainGraph)
        dropUnusedInputs(draft);
}

} // namespace fixpoint
