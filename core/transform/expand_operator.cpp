#include "core/transform/expand_operator.h"

#include "core/edit/fragment.h"
#include "core/io/onnx_converter.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/inline_functions.h"

namespace fixpoint {

struct ExpandOperator : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "expand_operator",
        .title = "Replace an Operator by Its Definition",
        .purpose = "Replaces every node of a standard operator by the simpler ones that define it.",
        .example = "--operator HardSwish"};

    std::string opType;

    std::vector<Parameter> parameters() { return {{"operator", "Operator", &opType}}; }

    std::string suggest(const Situation& now)
    {
        if (!now.nodes.empty())
            opType = now.types.model().nodes[now.nodes[0]].opType;
        return {};
    }

    std::string describe(const Model& /*before*/) const
    {
        return fmt::format("Replace {} by its definition", opType);
    }

    void apply(Draft& draft) const
    {
        const TypedGraph& types = draft.types();
        bool found = false;
        for (const GraphId graph : types.index().graphs()) {
            for (const NodeId id : types.index().graph(graph).order) {
                if (!types.model().nodes[id].is(opType))
                    continue;
                draft.checkStop();
                replaceByFragment(draft, id, orRefuse(definitionOf(types, id)));
                found = true;
            }
        }
        if (!found)
            refuse("The model has no standard operator {}", inQuotes(opType));
    }
};

FIXPOINT_TRANSFORM(ExpandOperator)

Result<Model> definitionOf(const TypedGraph& types, NodeId node)
{
    return asCallOfItsDefinition(fragmentOf(types, std::array{node}))
        .and_then([](const Model& call) { return apply(ModelIndex(call), InlineFunctions{}); })
        .transform([](Edited inlined) { return std::move(inlined.model); });
}

} // namespace fixpoint
