#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <cmath>

// The standard's definition hides a key by adding -inf, so a row of padding gives NaN. As in ONNX
// Runtime 1.32, a hidden key gets the lowest finite score here, and a query without a key gets 0.

namespace fixpoint::steps {
namespace {

constexpr std::int64_t headAxis = 1;
constexpr std::int64_t sequenceAxis = 2;
constexpr std::int64_t featureAxis = 3;

constexpr std::size_t maskInput = 3;
constexpr std::size_t pastKeysInput = 4;
constexpr std::size_t pastValuesInput = 5;
constexpr std::size_t keyCountsInput = 6;

/// As an int64 scalar.
ValueId lengthOf(OpsetStep& node, ValueId value, std::int64_t axis)
{
    if (const auto fixed = node.size(value, axis).number())
        return node.scalar(static_cast<double>(*fixed), DType::Int64);
    return node.add("Gather", {node.measure(value, axis), node.scalar(0, DType::Int64)});
}

/// 0, 1 and so on, one for each place along the axis.
ValueId placesAlong(OpsetStep& node, ValueId value, std::int64_t axis)
{
    return node.add("Range", {node.scalar(0, DType::Int64), lengthOf(node, value, axis),
                              node.scalar(1, DType::Int64)});
}

bool haveSameSize(const OpsetStep& node, ValueId a, std::int64_t axisOfA, ValueId b,
                  std::int64_t axisOfB)
{
    return node.size(a, axisOfA).isKnown() && node.size(a, axisOfA) == node.size(b, axisOfB);
}

ValueId swapHeadsAndSequence(OpsetStep& node, ValueId value)
{
    return node.add("Transpose", {value}, {{"perm", OpsetStep::Integers{0, 2, 1, 3}}});
}

/// An input as [batch, heads, sequence, features].
ValueId byHeads(OpsetStep& node, std::size_t input, std::string_view headCount)
{
    if (node.rank(input) == 4)
        return node.input(input);
    const std::int64_t heads = node.integer(headCount);
    if (heads < 1)
        refuse("it needs {} for inputs of three axes", headCount);
    const std::int64_t features = (node.size(node.input(input), -1) / heads).number().value_or(-1);
    return swapHeadsAndSequence(
        node, node.add("Reshape", {node.input(input), node.list({0, 0, heads, features})}));
}

ValueId afterPast(OpsetStep& node, ValueId past, ValueId fresh)
{
    return past ? node.add("Concat", {past, fresh}, {{"axis", sequenceAxis}}) : fresh;
}

/// Neighbouring heads of the queries share one head of the keys or values.
ValueId forEachQueryHead(OpsetStep& node, ValueId value, ValueId queries)
{
    if (haveSameSize(node, value, headAxis, queries, headAxis))
        return value;
    const ValueId perGroup =
        node.add("Div", {lengthOf(node, queries, headAxis), lengthOf(node, value, headAxis)});
    const ValueId heads = node.add("Div", {placesAlong(node, queries, headAxis), perGroup});
    return node.add("Gather", {value, heads}, {{"axis", headAxis}});
}

ValueId rootOfScale(OpsetStep& node, ValueId queries)
{
    constexpr double defaultPower = -0.25;
    const DType dtype = node.elementType(0);
    if (node.real("scale") != 0)
        return node.scalar(std::sqrt(std::abs(node.real("scale"))), dtype);
    if (const auto features = node.size(queries, featureAxis).number())
        return node.scalar(std::pow(static_cast<double>(*features), defaultPower), dtype);
    const ValueId features = node.cast(lengthOf(node, queries, featureAxis), DType::Float32);
    return node.cast(node.add("Pow", {features, node.scalar(defaultPower, DType::Float32)}), dtype);
}

/// Each factor takes the root of the scale, so that the product does not overflow.
ValueId scaledProduct(OpsetStep& node, ValueId queries, ValueId keys)
{
    const ValueId root = rootOfScale(node, queries);
    const ValueId turned = node.add("Transpose", {forEachQueryHead(node, keys, queries)},
                                    {{"perm", OpsetStep::Integers{0, 1, 3, 2}}});
    const ValueId product =
        node.add("MatMul", {node.add("Mul", {queries, root}), node.add("Mul", {turned, root})});
    return node.real("scale") < 0 ? node.add("Neg", {product}) : product;
}

ValueId softlyCapped(OpsetStep& node, ValueId scores)
{
    if (node.real("softcap") == 0)
        return scores;
    const ValueId cap = node.scalar(node.real("softcap"), node.elementType(0));
    return node.add("Mul", {node.add("Tanh", {node.add("Div", {scores, cap})}), cap});
}

/// From opset 24, a mask may end before the keys do, and hides the rest.
ValueId overAllKeys(OpsetStep& node, ValueId mask, ValueId keys, ValueId hiding)
{
    if (node.opset() < 24 || haveSameSize(node, mask, -1, keys, sequenceAxis))
        return mask;
    const ValueId missing =
        node.add("Sub", {node.measure(keys, sequenceAxis), node.measure(mask, -1)});
    const ValueId pads = node.add("Concat", {node.list({0}), missing}, {{"axis", 0}});
    return node.add("Pad", {mask, pads, hiding, node.list({-1})});
}

ValueId withKeysHidden(OpsetStep& node, ValueId scores, ValueId queries, ValueId keys)
{
    const ValueId mask = node.input(maskInput);
    const ValueId pastKeys = node.input(pastKeysInput);
    const ValueId keyCounts = node.input(keyCountsInput);
    const DType dtype = node.elementType(0);
    const ValueId lowest = node.scalar(lowestOf(dtype), dtype);
    if (mask && node.elementType(maskInput) == DType::Bool) {
        const ValueId isSeen = overAllKeys(node, mask, keys, node.scalar(0, DType::Bool));
        scores = node.add("Where", {isSeen, scores, lowest});
    } else if (mask) {
        scores = node.add("Add", {scores, overAllKeys(node, node.cast(mask, dtype), keys, lowest)});
    }
    const ValueId columns = placesAlong(node, keys, sequenceAxis);
    if (node.integer("is_causal")) {
        ValueId rows = withTrailingAxes(node, placesAlong(node, queries, sequenceAxis), 1, 1);
        if (pastKeys)
            rows = node.add("Add", {rows, lengthOf(node, pastKeys, sequenceAxis)});
        scores = node.add("Where", {node.add("Less", {rows, columns}), lowest, scores});
    }
    if (keyCounts) {
        const ValueId isReal = node.add("Less", {columns, withTrailingAxes(node, keyCounts, 1, 3)});
        scores = node.add("Where", {isReal, scores, lowest});
    }
    return scores;
}

ValueId weightsOfKeys(OpsetStep& node, ValueId scores)
{
    const DType own = node.elementType(0);
    const DType dtype =
        node.has("softmax_precision") ? dtypeFromNumber(node.integer("softmax_precision")) : own;
    const ValueId weights = node.cast(node.add("Softmax", {node.cast(scores, dtype)}), own);
    if (!node.input(maskInput) && !node.input(keyCountsInput))
        return weights;
    const ValueId best = node.add("ReduceMax", {scores, node.list({-1})});
    const ValueId seesNothing = node.add("LessOrEqual", {best, node.scalar(lowestOf(own), own)});
    return node.add("Where", {seesNothing, node.scalar(0, own), weights});
}

} // namespace

void defineAttention(OpsetStep& node)
{
    const ValueId queries = byHeads(node, 0, "q_num_heads");
    const ValueId keys =
        afterPast(node, node.input(pastKeysInput), byHeads(node, 1, "kv_num_heads"));
    const ValueId values =
        afterPast(node, node.input(pastValuesInput), byHeads(node, 2, "kv_num_heads"));

    const ValueId product = scaledProduct(node, queries, keys);
    const ValueId capped = softlyCapped(node, product);
    const ValueId scores = withKeysHidden(node, capped, queries, keys);
    const ValueId weights = weightsOfKeys(node, scores);
    const ValueId mixed = node.cast(forEachQueryHead(node, values, queries), node.elementType(0));
    ValueId y = node.add("MatMul", {weights, mixed});
    if (node.rank(0) == 3) {
        const Dim width = node.size(y, headAxis) * node.size(y, featureAxis);
        y = node.add("Reshape", {swapHeadsAndSequence(node, y),
                                 node.list({0, 0, width.number().value_or(-1)})});
    }

    const std::array stages{product, capped, scores, weights};
    const std::int64_t stage = node.integer("qk_matmul_output_mode");
    if (stage < 0 || stage >= std::ssize(stages))
        refuse("qk_matmul_output_mode must be from 0 to 3");
    node.replaceBy({y, keys, values, stages.at(static_cast<std::size_t>(stage))});
}

} // namespace fixpoint::steps
