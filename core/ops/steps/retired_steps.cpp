#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint::steps {
// These were experiments of the first opsets, and only ONNX Runtime still has some of them. Any
// change of the opset replaces them.

namespace {

ValueId attributeAsScalar(OpsetStep& node, const char* name)
{
    return node.scalar(node.real(name), node.elementType(0));
}

/// alpha * function(beta * x).
void replaceByScaled(OpsetStep& node, const char* function)
{
    if (!node.has("alpha") || !node.has("beta"))
        refuse("it needs the attributes alpha and beta");
    const ValueId inner = node.add("Mul", {node.input(0), attributeAsScalar(node, "beta")});
    node.replaceBy(
        {node.add("Mul", {node.add(function, {inner}), attributeAsScalar(node, "alpha")})});
}

} // namespace

void affine(OpsetStep& node)
{
    const ValueId scaled = node.add("Mul", {node.input(0), attributeAsScalar(node, "alpha")});
    node.replaceBy({node.add("Add", {scaled, attributeAsScalar(node, "beta")})});
}

void crop(OpsetStep& node)
{
    const OpsetStep::Integers border = node.integers("border");
    const OpsetStep::Integers extent = node.integers("scale");
    if (border.size() != 4 || (!extent.empty() && extent.size() != 2))
        refuse("it needs four borders, and a scale of two sizes or none");
    const auto endOf = [&](std::int64_t start, std::int64_t margin, std::size_t axis) {
        if (!extent.empty())
            return (Dim(start) + extent[axis]).number().value_or(INT64_MAX);
        return margin <= 0 ? INT64_MAX : -margin;
    };
    // The borders are left, top, right and bottom.
    const ValueId starts = node.list({border[1], border[0]});
    const ValueId ends =
        node.list({endOf(border[1], border[3], 0), endOf(border[0], border[2], 1)});
    node.replaceBy({node.add("Slice", {node.input(0), starts, ends, node.list({2, 3})})});
}

void dynamicSlice(OpsetStep& node)
{
    node.become("Slice", 11);
}

void imageScaler(OpsetStep& node)
{
    ValueId result = node.add("Mul", {node.input(0), attributeAsScalar(node, "scale")});
    if (const auto bias = node.get<std::vector<float>>("bias"); !bias.empty()) {
        const Tensor perChannel = tensorOfReals(node.elementType(0), {std::ssize(bias), 1, 1},
                                                std::vector<double>(bias.begin(), bias.end()));
        result = node.add("Add", {result, node.constant(perChannel)});
    }
    node.replaceBy({result});
}

void parametricSoftplus(OpsetStep& node)
{
    replaceByScaled(node, "Softplus");
}

void scale(OpsetStep& node)
{
    node.replaceBy({node.add("Mul", {node.input(0), attributeAsScalar(node, "scale")})});
}

void scaledTanh(OpsetStep& node)
{
    replaceByScaled(node, "Tanh");
}

} // namespace fixpoint::steps
