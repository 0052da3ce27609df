#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <algorithm>
#include <limits>

namespace fixpoint::steps {
namespace {

/// Before opset 13, the axes from `axis` on count as one. From then on, it is that axis alone.
bool meansTheSameFlattened(const OpsetStep& node)
{
    const std::int64_t axis = node.integer("axis");
    if (axis == -1)
        return true;
    const std::optional<Shape>& sizes = node.inputType(0).shape;
    if (!sizes)
        return false;
    const auto later = std::span(*sizes).subspan(axisFromFront(axis, node.rank(0)) + 1);
    return std::ranges::all_of(later, [](Dim size) { return size == 1; });
}

void flattenAround(OpsetStep& node)
{
    const ValueId x = node.input(0);
    const ValueId rows = node.add("Flatten", {x}, {{"axis", node.integer("axis")}});
    const ValueId result = node.add(node.signature().name, {rows}, {{"axis", -1}});
    node.replaceBy({node.add("Reshape", {result, node.add("Shape", {x})}, {{"allowzero", 1}})});
}

void transposeAround(OpsetStep& node)
{
    OpsetStep::Integers order = integersFrom(0, node.rank(0));
    std::swap(order[axisFromFront(node.integer("axis"), node.rank(0))], order.back());
    node.set("axis", node.rank(0) - 1);
    const ValueId moved = node.add("Transpose", {node.input(0)}, {{"perm", order}});
    node.replaceBy({node.add("Transpose", {node.addCopy({moved})[0]}, {{"perm", order}})});
}

bool boundFitsAttribute(const OpsetStep& node, std::size_t input)
{
    const auto bound = node.knownReals(input);
    return !node.input(input) ||
           (bound && bound->size() == 1 && static_cast<float>(bound->front()) == bound->front());
}

/// Before opset 11, the bounds are float32 attributes, and the lower one comes first.
bool boundsFitAttributes(const OpsetStep& node)
{
    if (!boundFitsAttribute(node, 1) || !boundFitsAttribute(node, 2))
        return false;
    constexpr double largest = std::numeric_limits<float>::max();
    return node.knownReals(1).value_or(std::vector{-largest}).front() <=
           node.knownReals(2).value_or(std::vector{largest}).front();
}

/// Outside training, a Dropout passes its input on and its mask is all ones.
void replaceDropoutAndMask(OpsetStep& node, DType maskType)
{
    const ValueId x = node.input(0);
    node.replaceBy({x, node.add("Expand", {node.scalar(1, maskType), node.add("Shape", {x})})});
}

} // namespace

void softmax(OpsetStep& node)
{
    if (node.reaches(13) && !meansTheSameFlattened(node))
        flattenAround(node);
    else if (node.leaves(13) && !meansTheSameFlattened(node))
        transposeAround(node);
    else
        negativeAxes(node);
}

void clip(OpsetStep& node)
{
    const bool lacksType = node.leaves(12) && takesIntegers(node);
    const bool lacksForm = node.leaves(11) && !boundsFitAttributes(node);
    if (!lacksType && !lacksForm)
        return;
    ValueId result = node.input(0);
    if (node.input(1))
        result = node.add("Max", {result, node.input(1)});
    if (node.input(2))
        result = node.add("Min", {result, node.input(2)});
    node.replaceBy({result});
}

void relu(OpsetStep& node)
{
    if (node.leaves(14) && takesIntegers(node))
        node.replaceBy({node.add("Max", {node.input(0), node.scalar(0, node.elementType(0))})});
}

void parametricRelu(OpsetStep& node)
{
    // Before opset 7, a vector has one slope for each channel.
    if (node.reaches(7) && node.rank(1) == 1 && node.size(node.input(1), 0) != 1)
        node.setInput(1, withTrailingAxes(node, node.input(1), 1, node.rank(0) - 2));
}

void thresholdedRelu(OpsetStep& node)
{
    if (!node.leaves(10))
        return;
    const ValueId x = node.input(0);
    const DType dtype = node.elementType(0);
    const ValueId passes = node.add("Greater", {x, node.scalar(node.real("alpha"), dtype)});
    node.replaceBy({node.add("Where", {passes, x, node.scalar(0, dtype)})});
}

void dropout(OpsetStep& node)
{
    if (node.reaches(7)) {
        if (!node.integer("is_test"))
            node.warn("was set to training, and now drops nothing");
        node.remove("is_test");
    }
    if (node.leaves(12)) {
        if (node.input(2) && node.knownIntegers(2) != OpsetStep::Integers{0})
            refuse("it cannot be set to training before opset 12");
        node.remove("seed");
        node.setInput(2, {});
        if (!boundFitsAttribute(node, 1))
            node.setInput(1, {});
    }
    const bool maskChangesType = node.reaches(10) || node.leaves(10);
    if (!maskChangesType && !node.reaches(12) && !node.leaves(12))
        return;
    if (!node.needsOutput(1)) {
        node.keepOutputs(1);
        return;
    }
    if (node.opset() < 12)
        node.warn("now has a mask of ones, which was left to the runtime before opset 12");
    replaceDropoutAndMask(node, node.opset() < 10 ? node.elementType(0) : DType::Bool);
}

void swiGlu(OpsetStep& node)
{
    if (!node.leaves(28))
        return;
    const ValueId gate = node.input(0);
    const float alpha = node.real("alpha");
    const ValueId scaled =
        alpha == 1 ? gate : node.add("Mul", {gate, node.scalar(alpha, node.elementType(0))});
    const ValueId swish = node.add("Mul", {gate, node.add("Sigmoid", {scaled})});
    node.replaceBy({node.add("Mul", {swish, node.input(1)})});
}

// The standard's log(exp(x) + 1) overflows. This is max(x, 0) + log1p(exp(-|x|)).
void defineSoftplus(OpsetStep& node)
{
    const ValueId x = node.input(0);
    const DType dtype = node.inputType(0).dtype;
    const ValueId one = dtype == DType::Unknown
                            ? node.add("CastLike", {node.scalar(1, DType::Float32), x})
                            : node.scalar(1, dtype);
    const ValueId small = node.add("Exp", {node.add("Neg", {node.add("Abs", {x})})});
    const ValueId sum = node.add("Add", {small, one});
    // What the sum has rounded away is all of the result where x is far below 0.
    const ValueId lost = node.add("Sub", {small, node.add("Sub", {sum, one})});
    const ValueId tail = node.add("Add", {node.add("Log", {sum}), node.add("Div", {lost, sum})});
    node.replaceBy({node.add("Add", {node.add("Relu", {x}), tail})});
}

} // namespace fixpoint::steps
