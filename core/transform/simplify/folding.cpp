#include "core/tensor/tensor_data.h"
#include "core/transform/simplify/patterns.h"

#include <algorithm>

namespace fixpoint {
namespace {

bool holdsInitializers(const Model& model, GraphId graph)
{
    return graph == Model::mainGraph ||
           (model.graphs[graph].parent && !model.listsConstantsAsInputs());
}

bool foldNode(Rewriter& rewriter, NodeId id)
{
    const Node& node = rewriter.node(id);
    const Purity purity = rewriter.traits(id).purity;
    if (!node.output(0) || !rewriter.isSound(id) || purity == Purity::Kept ||
        purity == Purity::KeptApart)
        return false;
    const bool isConstant = node.is("Constant");
    if (isConstant &&
        (!holdsInitializers(rewriter.model(), node.graph) || rewriter.isOutput(node.output(0))))
        return false;
    std::vector<std::pair<ValueId, Tensor>> constants;
    for (const ValueId output : node.outputs) {
        if (!rewriter.isNeeded(output))
            continue;
        const auto tensor =
            isConstant ? rewriter.constant(output) : tensorOfContents(rewriter.type(output));
        if (!tensor || tensor->sparse)
            return false;
        constants.emplace_back(output, *tensor);
    }
    rewriter.remove(id);
    for (auto& [value, tensor] : constants)
        rewriter.defineConstant(value, std::move(tensor));
    return true;
}

/// 0 copies a size and -1 takes the rest. Together they would fail on an empty input.
bool foldReshapeTarget(Rewriter& rewriter, NodeId id)
{
    const Node& node = rewriter.node(id);
    if (!node.is("Reshape") || !node.input(1) || !rewriter.isSound(id) ||
        rewriter.constant(node.input(1)))
        return false;
    const Shape input = rewriter.type(node.input(0)).shape.value_or(Shape{});
    const std::optional<Shape>& output = rewriter.type(node.output(0)).shape;
    if (!output || tensorOfContents(rewriter.type(node.input(1))))
        return false;
    std::vector<std::int64_t> target;
    for (const Dim dim : *output) {
        const bool isCopy =
            dim.isKnown() && target.size() < input.size() && input[target.size()] == dim;
        if (dim == 0)
            return false;
        target.push_back(dim.number().value_or(isCopy ? 0 : -1));
    }
    if (const auto open = std::ranges::count(target, -1);
        open > 1 || (open == 1 && std::ranges::contains(target, 0)))
        return false;
    std::vector<Attribute> attributes = node.attributes;
    std::erase_if(attributes,
                  [](const Attribute& attribute) { return attribute.name == "allowzero"; });
    rewriter.setAttributes(id, std::move(attributes));
    rewriter.setInput(id, 1, integerVector(target));
    return true;
}

} // namespace

Pattern foldKnownContents()
{
    return {"fold known values", "always gives the same, and becomes a constant", foldNode};
}

Pattern foldReshapeTargets()
{
    return {"fold reshape target", "gets a constant target", foldReshapeTarget};
}

} // namespace fixpoint
