#include "core/tensor/tensor_data.h"
#include "core/transform/simplify/patterns.h"

#include <algorithm>

namespace fixpoint {
namespace {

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
        if (!tensor || tensor->sparse || !rewriter.canBecomeConstant(output, tensor->dtype))
            return false;
        constants.emplace_back(output, *tensor);
    }
    rewriter.remove(id);
    for (const auto& [value, tensor] : constants)
        rewriter.defineConstant(value, tensor);
    return true;
}

/// The same target, with a 0 for each size that the input has at that place.
std::optional<std::vector<std::int64_t>> withCopies(const Shape& input, const Type& target)
{
    std::vector<std::int64_t> numbers;
    for (const Element& element : target.contents.value_or(Contents{})) {
        const bool isCopy = element.value.formula() && numbers.size() < input.size() &&
                            input[numbers.size()] == element.value;
        if (!isCopy && (!element.value.isNumber() || element.value == 0))
            return std::nullopt;
        numbers.push_back(element.value.number().value_or(0));
    }
    return target.contents ? std::optional(numbers) : std::nullopt;
}

bool foldReshapeTarget(Rewriter& rewriter, NodeId id)
{
    const Node& node = rewriter.node(id);
    if (!node.is("Reshape") || !node.input(1) || !rewriter.isSound(id) ||
        rewriter.constant(node.input(1)) || tensorOfContents(rewriter.type(node.input(1))))
        return false;
    const Shape input = rewriter.type(node.input(0)).shape.value_or(Shape{});
    const auto target =
        rewriter.type(node.output(0))
            .shape.and_then([&](const Shape& output) { return constantTarget(input, output); })
            .or_else([&] { return withCopies(input, rewriter.type(node.input(1))); });
    if (!target)
        return false;
    std::vector<Attribute> attributes = node.attributes;
    std::erase_if(attributes,
                  [](const Attribute& attribute) { return attribute.name == "allowzero"; });
    rewriter.setAttributes(id, std::move(attributes));
    rewriter.setInput(id, 1, integerVector(*target));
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
