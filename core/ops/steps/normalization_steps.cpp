#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint::steps {
namespace {

bool hasStatisticsOutputs(const OpsetStep& node)
{
    return std::ranges::count(node.outputs(), ValueId{}) + 1 < std::ssize(node.outputs());
}

DType stashType(const OpsetStep& node)
{
    // As in ONNX Runtime, float64 is not narrowed to compute the statistics.
    if (node.inputType(0).dtype == DType::Float64)
        return DType::Float64;
    const std::int64_t stated = node.integer("stash_type");
    return stated == 0 ? DType::Float32 : dtypeFromNumber(stated);
}

ValueId axesOnwards(OpsetStep& node)
{
    const std::int64_t axis = node.integer("axis");
    const auto most = static_cast<std::int64_t>(maxRank);
    if (axis < -most)
        refuse("the axis {} is out of range", axis);
    return node.list(integersFrom(axis, axis < 0 ? 0 : node.rank(0)));
}

/// sqrt(mean(x^2) + epsilon), with the nodes that runtimes know how to fuse again.
ValueId rootMeanSquare(OpsetStep& node, ValueId x, ValueId axes, DType dtype)
{
    const ValueId squares = node.add("Pow", {x, node.scalar(2, dtype)});
    const ValueId average = node.add("ReduceMean", {squares, axes});
    return node.add("Sqrt", {node.add("Add", {average, node.scalar(node.real("epsilon"), dtype)})});
}

/// Opset 18 has a scale and a bias for each group, and opset 21 for each channel.
void spreadOverChannels(OpsetStep& node)
{
    const auto fixed = node.size(node.input(0), 1).number();
    const ValueId channels = fixed ? node.list({*fixed}) : node.measure(node.input(0), 1);
    const ValueId perGroup = node.add("Div", {channels, node.list({node.integer("num_groups")})});
    const ValueId repeats = node.add("Concat", {node.list({1}), perGroup}, {{"axis", 0}});
    for (const std::size_t input : {1U, 2U}) {
        const ValueId column = withTrailingAxes(node, node.input(input), 1, 1);
        node.setInput(input,
                      node.add("Reshape", {node.add("Tile", {column, repeats}), node.list({-1})}));
    }
}

} // namespace

void batchNormalization(OpsetStep& node)
{
    if (node.reaches(7)) {
        if (node.integer("is_test"))
            node.keepOutputs(1);
        node.remove("is_test");
    }
    // With a vector for its scale, it works per channel whatever `spatial` says.
    if (node.reaches(9) && node.inputType(1).rank() == 1)
        node.remove("spatial");
    // Before opset 14, the further outputs are what asks for training.
    if (node.reaches(14) && hasStatisticsOutputs(node)) {
        node.keepOutputs(3);
        node.set("training_mode", 1);
    } else if (node.reaches(14)) {
        node.keepOutputs(1);
    }
    // Before opset 15, the scale and bias have the type of the data.
    if (node.leaves(15) && node.inputType(0).dtype == DType::Float16 &&
        node.inputType(1).dtype == DType::Float32 && !hasStatisticsOutputs(node)) {
        std::vector<ValueId> inputs = node.inputs();
        for (ValueId& input : inputs)
            input = node.cast(input, DType::Float32);
        node.replaceBy({node.cast(node.addCopy(inputs)[0], DType::Float16)});
    }
}

void groupNormalization(OpsetStep& node)
{
    // The standard has withdrawn the form of opsets 18 to 20, and onnx's checker refuses it.
    if (node.opset() < 21) {
        spreadOverChannels(node);
        node.become("GroupNormalization", 21);
    } else if (node.leaves(21)) {
        defineGroupNormalization(node);
    }
}

void layerNormalization(OpsetStep& node)
{
    if (node.leaves(17))
        defineLayerNormalization(node);
}

void rmsNormalization(OpsetStep& node)
{
    if (node.leaves(23))
        defineRmsNormalization(node);
}

// The standard's definitions take the variance as a difference of two large numbers, which loses
// the digits of data that lies far from zero.

void defineGroupNormalization(OpsetStep& node)
{
    if (node.opset() < 21)
        spreadOverChannels(node);
    const ValueId x = node.input(0);
    const DType dtype = stashType(node);
    const ValueId last = node.list({2});
    const ValueId groups =
        node.add("Reshape", {node.cast(x, dtype), node.list({0, node.integer("num_groups"), -1})});
    const ValueId centred = node.add("Sub", {groups, node.add("ReduceMean", {groups, last})});
    const ValueId normal = node.add("Div", {centred, rootMeanSquare(node, centred, last, dtype)});
    const ValueId restored =
        node.cast(node.add("Reshape", {normal, node.add("Shape", {x})}), node.elementType(0));
    const auto perChannel = [&](std::size_t input) {
        return withTrailingAxes(node, node.input(input), 1, node.rank(0) - 2);
    };
    node.replaceBy({node.add("Add", {node.add("Mul", {restored, perChannel(1)}), perChannel(2)})});
}

void defineLayerNormalization(OpsetStep& node)
{
    const DType dtype = stashType(node);
    const ValueId axes = axesOnwards(node);
    const ValueId x = node.cast(node.input(0), dtype);
    const ValueId average = node.add("ReduceMean", {x, axes});
    const ValueId centred = node.add("Sub", {x, average});
    const ValueId deviation = rootMeanSquare(node, centred, axes, dtype);
    const ValueId normal = node.cast(node.add("Div", {centred, deviation}), node.elementType(0));
    ValueId y = node.add("Mul", {normal, node.input(1)});
    if (node.input(2))
        y = node.add("Add", {y, node.input(2)});
    const DType stored = dtypeFromNumber(node.integer("stash_type"));
    node.replaceBy(
        {y, node.cast(average, stored), node.cast(node.add("Reciprocal", {deviation}), stored)});
}

void defineRmsNormalization(OpsetStep& node)
{
    const DType dtype = stashType(node);
    const ValueId x = node.cast(node.input(0), dtype);
    const ValueId normal = node.add("Div", {x, rootMeanSquare(node, x, axesOnwards(node), dtype)});
    node.replaceBy({node.add("Mul", {node.cast(normal, node.elementType(1)), node.input(1)})});
}

void defineMeanVarianceNormalization(OpsetStep& node)
{
    constexpr double epsilon = 1e-9;
    if (node.opset() < 9 || node.signature().attribute("epsilon"))
        refuse("Fixpoint does not have the definition that {} has in opset {}",
               inQuotes(node.signature().name), node.opset());
    const DType dtype = stashType(node);
    const ValueId axes = node.list(node.integers("axes"));
    const ValueId x = node.cast(node.input(0), dtype);
    const ValueId centred = node.add("Sub", {x, node.add("ReduceMean", {x, axes})});
    const ValueId variance = node.add("ReduceMean", {node.add("Mul", {centred, centred}), axes});
    const ValueId deviation =
        node.add("Add", {node.add("Sqrt", {variance}), node.scalar(epsilon, dtype)});
    node.replaceBy({node.cast(node.add("Div", {centred, deviation}), node.elementType(0))});
}

} // namespace fixpoint::steps
