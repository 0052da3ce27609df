#include "core/transform/expand_operator.h"

#include "core/edit/fragment.h"
#include "core/infer/types/callee.h"
#include "core/ops/lowerings/lowering.h"
#include "core/ops/onnx_schemas.h"
#include "core/rewrite/rewriter.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/inline_functions.h"
#include "core/transform/no_ops.h"
#include "core/transform/onnx_definition.h"
#include "core/transform/opset/conversion.h"

namespace fixpoint {
namespace {

/// Definitions are full of Casts and Identities that do nothing for the types at hand, and ONNX
/// Runtime cannot load a Cast from float16 to float16 between nodes that it widens.
bool removeIdleCopy(Rewriter& rewriter, NodeId id)
{
    return rewriter.node(id).inputs.size() == 1 && removeNoOps().apply(rewriter, id);
}

/// Of the further outputs of the one node, which a lowering then need not give.
Model withoutUnreadOutputs(Model fragment, const TypedGraph& types, NodeId node)
{
    const Node& original = types.model().nodes[node];
    const Node copy = fragment.nodes[fragment.main().nodes->back()];
    for (const auto [output, own] :
         std::views::zip(original.outputs, copy.outputs) | std::views::drop(1)) {
        if (output && types.index().uses(output).empty() &&
            !types.index().definition(output).isOutput)
            std::erase_if(fragment.graphs.edit(Model::mainGraph).outputs.edit(),
                          [&](const Declaration& each) { return each.value == own; });
    }
    return fragment;
}

/// The definition or, in an opset that has none, the first lowering that leaves no such node.
Result<Model> expansionOf(const TypedGraph& types, NodeId node)
{
    Result<Model> definition = definitionOf(types, node);
    const std::string& opType = types.model().nodes[node].opType;
    if (definition || !operatorOf(types.model(), types.model().nodes[node]))
        return definition;
    for (const Lowering& lowering : loweringsOf(opType)) {
        Result<Model> lowered = loweredBy(lowering.write, types, node);
        if (lowered && std::ranges::none_of(*lowered->main().nodes, [&](NodeId part) {
                return lowered->nodes[part].is(opType);
            }))
            return lowered;
    }
    return definition;
}

} // namespace

struct ExpandOperator {
    static constexpr EditInfo info{
        .name = "expand_operator",
        .title = "Replace an Operator by Its Definition",
        .purpose = "Replaces every node of a standard operator by the simpler ones that define it.",
        .example = "--operator HardSwish"};

    std::string opType;

    Parameters parameters()
    {
        return {
            needs("operator", &opType, "The standard operator to replace").labelled("Operator")};
    }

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
                if (hasReferences(types.model().nodes[id].attributes))
                    refuse("{} takes an attribute from its caller; inline the functions first",
                           describeNode(types.model(), id));
                replaceByFragment(draft, id, orRefuse(expansionOf(types, id)));
                found = true;
            }
        }
        if (found)
            return;
        for (const SchemaVersion& known : standardSchemas()) {
            if (known.name != opType && lowerCase(known.name) == lowerCase(opType))
                refuse("The operator is spelled {}", inQuotes(known.name));
        }
        refuse("The model has no standard operator {}", inQuotes(opType));
    }
};

FIXPOINT_EDIT(ExpandOperator)

Result<Model> definitionOf(const TypedGraph& types, NodeId node)
{
    const OpsetSteps definition =
        traitsOf(operatorOf(types.model(), types.model().nodes[node])).definition;
    if (!definition)
        return standardDefinitionOf(types, node);
    return loweredBy(definition, types, node).transform_error([&](const Error& error) {
        return Error{fmt::format("{} cannot be replaced by its definition: {}",
                                 describeNode(types.model(), node), error.message)};
    });
}

Result<Model> loweredBy(OpsetSteps write, const TypedGraph& types, NodeId node)
{
    return attempt([&] {
        Draft draft(
            ModelIndex(withoutUnreadOutputs(fragmentOf(types, std::array{node}), types, node)));
        const Conversion conversion = conversionBy(write, LiveGraph(draft), draft.before(),
                                                   draft.model().main().nodes->back());
        if (!conversion.doubts.empty())
            refuse("it {}", conversion.doubts.front());
        carryOut(draft, conversion);
        return std::move(draft).finish().model;
    });
}

Result<Model> standardDefinitionOf(const TypedGraph& types, NodeId node)
{
    return attempt([&] {
        Draft draft(
            ModelIndex(orRefuse(asCallOfItsDefinition(fragmentOf(types, std::array{node})))));
        InlineFunctions::apply(draft);
        rewrite(draft, std::array{Pattern{"remove idle copy", "does nothing", removeIdleCopy}});
        return std::move(draft).finish().model;
    });
}

} // namespace fixpoint
