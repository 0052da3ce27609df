#include "core/transform/simplify/later_readers.h"

namespace fixpoint {

bool mayShowLater(const LiveGraph& graph, ValueId start, UseTest shows, UseTest handsOn)
{
    std::unordered_set<ValueId> seen{start};
    for (std::vector open{start}; !open.empty();) {
        const ValueId value = open.back();
        open.pop_back();
        if (graph.isOutput(value) && graph.model().values[value].graph != Model::mainGraph)
            return true;
        for (const Use& use : graph.uses(value)) {
            if (shows(graph, use))
                return true;
            if (!handsOn(graph, use))
                continue;
            for (const ValueId output : graph.node(use.node).outputs) {
                if (isFloat(graph.type(output).dtype) && seen.insert(output).second)
                    open.push_back(output);
            }
        }
    }
    return false;
}

} // namespace fixpoint
