#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <algorithm>

namespace fixpoint::steps {
namespace {

/// Before opset 7, `axis` says where the second operand's axes lie among those of the first.
void alignLegacyOperand(OpsetStep& node)
{
    if (node.integer("broadcast") && node.has("axis") && node.rank(1) > 0) {
        const auto axis =
            static_cast<std::int64_t>(axisFromFront(node.integer("axis"), node.rank(0)));
        node.setInput(1, withTrailingAxes(node, node.input(1), node.rank(1),
                                          node.rank(0) - axis - node.rank(1)));
    }
    node.remove("broadcast");
    node.remove("axis");
}

bool takesNarrowIntegers(const OpsetStep& node)
{
    return isInteger(node.inputType(0).dtype) && bitWidth(node.inputType(0).dtype) <= 16;
}

bool mayBroadcast(const OpsetStep& node)
{
    const Type& first = node.inputType(0);
    return std::ranges::any_of(node.inputs(), [&](ValueId input) {
        return input != node.input(0) &&
               (!first.isComplete() || node.type(input).shape != first.shape);
    });
}

ValueId sumOfInputs(OpsetStep& node)
{
    ValueId total = node.input(0);
    for (std::size_t index = 1; index < node.inputs().size(); ++index)
        total = node.add("Add", {total, node.input(index)});
    return total;
}

} // namespace

void logic(OpsetStep& node)
{
    if (node.reaches(7))
        alignLegacyOperand(node);
}

void arithmetic(OpsetStep& node)
{
    logic(node);
    // The cast back drops the high bits, so an overflow wraps around as before.
    if (node.leaves(14) && takesNarrowIntegers(node))
        computeIn(node, DType::Int32);
}

void power(OpsetStep& node)
{
    logic(node);
    if (!node.leaves(12))
        return;
    const DType base = node.elementType(0);
    if (isFloat(base) && base == node.elementType(1))
        return;
    const auto exponents = node.knownReals(1);
    const auto isExactInFloat32 = [](double real) { return static_cast<float>(real) == real; };
    const bool staysFloat32 =
        base == DType::Float32 && exponents && std::ranges::all_of(*exponents, isExactInFloat32);
    const DType common = staysFloat32 ? base : DType::Float64;
    const ValueId result =
        node.addCopy({node.cast(node.input(0), common), node.cast(node.input(1), common)})[0];
    node.replaceBy({node.cast(result, base)});
}

void equal(OpsetStep& node)
{
    logic(node);
    if (!node.leaves(11))
        return;
    const DType dtype = node.inputType(0).dtype;
    if (isInteger(dtype) && dtype != DType::Int32 && dtype != DType::Int64) {
        computeIn(node, DType::Int64);
    } else if (isFloat(dtype)) {
        const ValueId a = node.input(0);
        const ValueId b = node.input(1);
        const ValueId differ =
            node.add("Or", {node.add("Less", {a, b}), node.add("Greater", {a, b})});
        const ValueId unordered = node.add("Or", {node.add("IsNaN", {a}), node.add("IsNaN", {b})});
        node.replaceBy({node.add("Not", {node.add("Or", {differ, unordered})})});
    }
}

void ordering(OpsetStep& node)
{
    logic(node);
    if (node.leaves(9) && takesIntegers(node))
        computeInFloats(node);
}

void isNaN(OpsetStep& node)
{
    if (!node.leaves(9))
        return;
    const DType dtype = node.elementType(0);
    const ValueId below = node.add("Less", {node.input(0), node.scalar(1, dtype)});
    const ValueId above = node.add("Greater", {node.input(0), node.scalar(0, dtype)});
    node.replaceBy({node.add("Not", {node.add("Or", {below, above})})});
}

void extreme(OpsetStep& node)
{
    if (node.leaves(12) && takesNarrowIntegers(node)) {
        computeInFloats(node);
    } else if (node.leaves(12) && takesIntegers(node)) {
        const char* beats = node.signature().name == "Max" ? "Greater" : "Less";
        ValueId best = node.input(0);
        for (std::size_t index = 1; index < node.inputs().size(); ++index) {
            const ValueId other = node.input(index);
            best = node.add("Where", {node.add(beats, {other, best}), other, best});
        }
        node.replaceBy({best});
    } else if (node.leaves(8) && mayBroadcast(node)) {
        refuse("its inputs must have one shape before opset 8");
    }
}

void sum(OpsetStep& node)
{
    if (node.leaves(8) && mayBroadcast(node))
        node.replaceBy({sumOfInputs(node)});
}

void mean(OpsetStep& node)
{
    if (!node.leaves(8) || !mayBroadcast(node))
        return;
    const ValueId count =
        node.scalar(static_cast<double>(node.inputs().size()), node.elementType(0));
    node.replaceBy({node.add("Div", {sumOfInputs(node), count})});
}

void gemm(OpsetStep& node)
{
    if (node.reaches(7))
        node.remove("broadcast");
    if (node.leaves(29) && node.rank(0) != 2)
        refuse("its first factor must be a matrix before opset 29");
    if (node.leaves(11) && !node.input(2))
        node.setInput(2, node.scalar(0, node.elementType(0)));
}

} // namespace fixpoint::steps
