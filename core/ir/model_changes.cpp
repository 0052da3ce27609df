#include "core/ir/model_changes.h"

#include "core/ir/attribute_text.h"

#include <algorithm>

namespace fixpoint {

std::vector<NodeId> editedNodes(const Model& earlier, const Model& later)
{
    const auto sameAttribute = [](const Attribute& a, const Attribute& b) {
        return a.name == b.name && sameValue(a, b);
    };
    return earlier.nodes.rowsUnlike(later.nodes, [&](const Node& a, const Node& b) {
        return a.name == b.name && a.opType == b.opType && a.domain == b.domain &&
               a.overload == b.overload && a.inputs == b.inputs && a.outputs == b.outputs &&
               a.graph == b.graph && std::ranges::equal(a.attributes, b.attributes, sameAttribute);
    });
}

std::vector<ValueId> editedValues(const Model& earlier, const Model& later)
{
    return earlier.values.rowsUnlike(later.values, [](const Value& a, const Value& b) {
        return a.name == b.name && a.graph == b.graph;
    });
}

std::vector<GraphId> editedGraphs(const Model& earlier, const Model& later)
{
    return earlier.graphs.rowsUnlike(later.graphs, [](const Graph& a, const Graph& b) {
        return a.nodes.sharesWith(b.nodes) && a.inputs.sharesWith(b.inputs) &&
               a.outputs.sharesWith(b.outputs) && a.valueInfo.sharesWith(b.valueInfo) &&
               a.initializers.sharesWith(b.initializers) && a.parent == b.parent &&
               a.name == b.name;
    });
}

bool isUnedited(const Model& earlier, const Model& later)
{
    return earlier.header.sharesWith(later.header) &&
           earlier.functions.sharesWith(later.functions) && editedGraphs(earlier, later).empty() &&
           editedValues(earlier, later).empty() && editedNodes(earlier, later).empty();
}

} // namespace fixpoint
