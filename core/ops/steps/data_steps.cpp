#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint::steps {
namespace {

/// These concern only 8-bit floats, which the older opsets refuse anyway.
void dropFloat8Attributes(OpsetStep& node)
{
    if (node.leaves(24))
        node.remove("round_mode");
    if (node.leaves(19))
        node.remove("saturate");
}

bool hasOneScale(const OpsetStep& node)
{
    const Type& scales = node.inputType(1);
    if (!scales.shape)
        refuse("it must have one scale before opset 13, and the shape of its scale is unknown");
    return scales.elementCount() == 1;
}

/// A scale or zero point for each position of `axis`, as a float that broadcasts along it.
ValueId alongQuantizedAxis(OpsetStep& node, std::size_t input)
{
    const auto axis = static_cast<std::int64_t>(axisFromFront(node.integer("axis"), node.rank(0)));
    return withTrailingAxes(node, node.cast(node.input(input), DType::Float32), 1,
                            node.rank(0) - axis - 1);
}

} // namespace

void cast(OpsetStep& node)
{
    if (node.reaches(6)) {
        const std::optional<DType> dtype = parseDType(lowerCase(node.text("to")));
        if (!dtype)
            refuse("{} is no element type", inQuotes(node.text("to")));
        node.set("to", static_cast<std::int64_t>(*dtype));
    }
    dropFloat8Attributes(node);
}

void castLike(OpsetStep& node)
{
    dropFloat8Attributes(node);
    if (node.leaves(15))
        node.replaceBy({node.cast(node.input(0), node.elementType(1))});
}

void constant(OpsetStep& node)
{
    const bool losesForm = node.leaves(12) && !node.has("value") && !node.has("sparse_value");
    const bool losesType = node.leaves(9) && !isFloat(node.type(node.output(0)).dtype);
    if (!losesForm && !losesType)
        return;
    const std::optional<Tensor> tensor = node.known(node.output(0));
    if (!tensor)
        refuse("its other form depends on a value that the function's caller gives");
    node.replaceBy({node.constant(*tensor)});
}

void constantOfShape(OpsetStep& node)
{
    if (!node.leaves(9))
        return;
    ValueId filling = node.scalar(0, DType::Float32);
    if (node.has("value")) {
        Tensor value = *node.get<Shared<Tensor>>("value");
        value.dims.clear();
        filling = node.constant(std::move(value));
    }
    node.replaceBy({node.add("Expand", {filling, node.input(0)})});
}

void quantize(OpsetStep& node)
{
    dropFloat8Attributes(node);
    if (node.leaves(21) && node.integer("output_dtype") != 0) {
        // Only the zero point can tell the type there.
        const ValueId zero = node.scalar(0, dtypeFromNumber(node.integer("output_dtype")));
        if (!node.input(2))
            node.setInput(2, node.inputType(1).rank() == 0
                                 ? zero
                                 : node.add("Expand", {zero, node.add("Shape", {node.input(1)})}));
        node.remove("output_dtype");
    }
    if (!node.leaves(13))
        return;
    if (hasOneScale(node)) {
        node.remove("axis");
        return;
    }
    const DType dtype = node.input(2) ? node.elementType(2) : DType::UInt8;
    const double least = isUnsigned(dtype) ? 0 : -128;
    const ValueId x = node.cast(node.input(0), DType::Float32);
    ValueId level = node.add("Round", {node.add("Div", {x, alongQuantizedAxis(node, 1)})});
    if (node.input(2))
        level = node.add("Add", {level, alongQuantizedAxis(node, 2)});
    level = node.add("Clip", {level, node.scalar(least, DType::Float32),
                              node.scalar(least + 255, DType::Float32)});
    node.replaceBy({node.cast(level, dtype)});
}

void dequantize(OpsetStep& node)
{
    if (node.leaves(23) && dtypeFromNumber(node.integer("output_dtype")) == node.inputType(1).dtype)
        node.remove("output_dtype");
    if (!node.leaves(13))
        return;
    if (hasOneScale(node)) {
        node.remove("axis");
        return;
    }
    ValueId level = node.cast(node.input(0), DType::Float32);
    if (node.input(2))
        level = node.add("Sub", {level, alongQuantizedAxis(node, 2)});
    node.replaceBy({node.add("Mul", {level, alongQuantizedAxis(node, 1)})});
}

} // namespace fixpoint::steps
