#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/steps/steps.h"

namespace fixpoint {
namespace {

enum Input : std::size_t { Data, Scale, ZeroPoint };

void requireBlocks(RuleContext& node, std::size_t input, const Shape& data, Dim blockSize)
{
    std::vector<Expected> axes;
    for (const Dim size : data)
        axes.push_back({size, "that of the data"});
    Expected& blocked = axes[node.axis(node.intAttribute("axis"), data.size())];
    blocked = {ceilDiv(blocked.size, blockSize), "the number of blocks"};
    requireShape(node, input, axes);
}

/// A scale or zero point is for the whole tensor, for each slice along an axis, or for each block.
void requireGranularity(RuleContext& node, std::size_t input)
{
    const Dim blockSize = node.intAttributeOr("block_size", 0, {.min = 0});
    const auto& data = node.shape(Data);
    const Dim count = node.input(input).elementCount();
    if (!data || !node.shape(input) || count == 1)
        return;
    if (blockSize != 0) {
        requireBlocks(node, input, *data, blockSize);
    } else if (refutes(equal(count, 1))) {
        // The axis counts only now: its default need not fit a tensor with one scale.
        const std::size_t axis = node.axis(node.intAttributeOr("axis", 1), data->size());
        requireOneOrEach(node, input, {(*data)[axis], node.axisName(Data, axis)});
    }
}

void convert(RuleContext& node, DType dtype)
{
    node.setOutput(0, dtype, node.shape(Data));
    requireGranularity(node, Scale);
    requireGranularity(node, ZeroPoint);
    node.require(equal(node.input(ZeroPoint).elementCount(), node.input(Scale).elementCount()),
                 "the number of zero points", "the number of scales");
}

void quantizeLinear(RuleContext& node)
{
    const DType implied = node.hasInput(ZeroPoint) ? node.input(ZeroPoint).dtype : DType::UInt8;
    const DType dtype = node.dtypeAttribute("output_dtype", implied);
    if (node.hasInput(ZeroPoint) && implied != DType::Unknown && dtype != implied)
        node.report({Fault::Subject::ElementType,
                     fmt::format("output_dtype is {} and {} is {}, but they must be one type",
                                 dtype, node.inputName(ZeroPoint), implied)});
    convert(node, dtype);
}

void dequantizeLinear(RuleContext& node)
{
    convert(node, node.dtypeAttribute("output_dtype", node.opset() >= 19 ? node.input(Scale).dtype
                                                                         : DType::Float32));
}

void dynamicQuantizeLinear(RuleContext& node)
{
    node.setShape(0, node.shape(Data));
    node.setShape(Scale, Shape{});
    node.setShape(ZeroPoint, Shape{});
}

} // namespace

Family quantizationFamily()
{
    return {"Quantisation",
            Purpose::Data,
            "",
            {
                {"QuantizeLinear", quantizeLinear, {.steps = steps::quantize, .requantizes = true}},
                {"DequantizeLinear",
                 dequantizeLinear,
                 {.purity = Purity::KeptApart, .steps = steps::dequantize, .requantizes = true}},
                {"DynamicQuantizeLinear", dynamicQuantizeLinear},
            },
            {.purity = Purity::Kept}};
}

} // namespace fixpoint
