#include "core/transform/batch/known_choices.h"

#include "core/edit/graph_copy.h"
#include "core/transform/dead_parts.h"

#include <algorithm>

namespace fixpoint {
namespace {

bool inlineKnownBranches(Draft& draft)
{
    const TypedGraph& types = draft.types();
    // Otherwise a condition may be known only because a size is taken to be at least 1.
    const bool hasFixedInputs =
        std::ranges::all_of(*types.model().main().inputs, [&](const Declaration& input) {
            return types.type(input.value).elementCount().isNumber();
        });
    if (!hasFixedInputs)
        return false;
    std::vector<ValueId> conditions;
    for (const NodeId id : types.index().graph(Model::mainGraph).order) {
        const Node& node = types.model().nodes[id];
        if (!node.is("If"))
            continue;
        const Type& condition = types.type(node.input(0));
        if (!allElementsAre(condition, 0) && !allElementsAre(condition, 1))
            continue;
        const char* branch = allElementsAre(condition, 1) ? "then_branch" : "else_branch";
        GraphCopy::inlineBody(draft, id, node.attribute(branch)->graph());
        conditions.push_back(node.input(0));
    }
    if (conditions.empty())
        return false;
    draft.settle();
    removeLeftovers(draft, std::move(conditions));
    return true;
}

void castToKnownTypes(Draft& draft)
{
    const TypedGraph& types = draft.types();
    for (const NodeId id : types.index().graph(Model::mainGraph).order) {
        const Node& node = types.model().nodes[id];
        if (!node.is("CastLike") || types.type(node.input(1)).dtype == DType::Unknown)
            continue;
        Node& cast = draft.rewire(id);
        cast.opType = "Cast";
        cast.attributes.push_back(
            Attribute::of("to", static_cast<std::int64_t>(types.type(node.input(1)).dtype)));
        cast.inputs.pop_back();
    }
    draft.settle();
}

} // namespace

void settleKnownChoices(Draft& draft)
{
    while (inlineKnownBranches(draft)) {
    }
    castToKnownTypes(draft);
}

} // namespace fixpoint
