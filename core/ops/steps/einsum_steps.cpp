#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <algorithm>
#include <ranges>

// Before opset 12, an Einsum is written as products of two operands at a time.

namespace fixpoint::steps {
namespace {

/// A value with one character for each of its axes.
struct Operand {
    ValueId value;
    std::string axes;
};

// The axes of a "..." get the characters just before 'A', and axes of size 1 that only serve to
// make a matrix get these.
constexpr char noRows = '{';
constexpr char noColumns = '|';

std::string withoutEllipsis(std::string term, std::size_t count)
{
    std::string axes;
    for (std::size_t fromBack = count; fromBack > 0; --fromBack)
        axes += static_cast<char>('A' - fromBack);
    if (const std::size_t dots = term.find("..."); dots != std::string::npos)
        term.replace(dots, 3, axes);
    return term;
}

template <class Test>
std::string axesWhere(std::string axes, const Test& holds)
{
    std::erase_if(axes, [&](char axis) { return !holds(axis); });
    return axes;
}

Operand summedTo(OpsetStep& node, const Operand& operand, const std::string& kept)
{
    OpsetStep::Integers summed;
    for (std::int64_t position = 0; const char axis : operand.axes) {
        if (!kept.contains(axis))
            summed.push_back(position);
        ++position;
    }
    if (summed.empty())
        return operand;
    return {node.add("ReduceSum", {operand.value, node.list(summed)}, {{"keepdims", 0}}),
            axesWhere(operand.axes, [&](char axis) { return kept.contains(axis); })};
}

/// With the axes in that order, and size 1 for those that it lacks.
ValueId arranged(OpsetStep& node, const Operand& operand, const std::string& axes)
{
    OpsetStep::Integers order;
    OpsetStep::Integers missing;
    for (std::int64_t position = 0; const char axis : axes) {
        if (operand.axes.contains(axis))
            order.push_back(static_cast<std::int64_t>(operand.axes.find(axis)));
        else
            missing.push_back(position);
        ++position;
    }
    ValueId value = operand.value;
    if (!std::ranges::is_sorted(order))
        value = node.add("Transpose", {value}, {{"perm", order}});
    return missing.empty() ? value : node.add("Unsqueeze", {value, node.list(missing)});
}

/// An open size along the summed axis may turn out to be 1, and is then stretched to the other.
ValueId broadcastingMatMul(OpsetStep& node, ValueId left, ValueId right)
{
    const Dim ofLeft = node.size(left, -1);
    const Dim ofRight = node.size(right, -2);
    if (ofLeft.isKnown() && ofLeft == ofRight)
        return node.add("MatMul", {left, right});
    if (!ofLeft.isNumber())
        left = node.add("Expand", {left, node.measure(right, -2)});
    if (!ofRight.isNumber()) {
        const ValueId column =
            node.add("Concat", {node.measure(left, -1), node.list({1})}, {{"axis", 0}});
        right = node.add("Expand", {right, column});
    }
    return node.add("MatMul", {left, right});
}

Operand productOf(OpsetStep& node, const Operand& a, const Operand& b, const std::string& kept)
{
    const auto isSingle = [&](const Operand& operand, char axis) {
        return node.size(operand.value, static_cast<std::int64_t>(operand.axes.find(axis))) == 1;
    };
    const std::string onlyA = axesWhere(a.axes, [&](char axis) { return !b.axes.contains(axis); });
    const std::string onlyB = axesWhere(b.axes, [&](char axis) { return !a.axes.contains(axis); });
    const std::string all = a.axes + onlyB;
    // MatMul would not broadcast along the axis that it sums over.
    const std::string contracted = axesWhere(a.axes, [&](char axis) {
        return b.axes.contains(axis) && !kept.contains(axis) &&
               isSingle(a, axis) == isSingle(b, axis);
    });
    if (contracted.empty())
        return {node.add("Mul", {arranged(node, a, all), arranged(node, b, all)}), all};
    const char inner = contracted.back();
    const char rows = onlyA.empty() ? noRows : onlyA.back();
    const char columns = onlyB.empty() ? noColumns : onlyB.back();
    const std::string batch =
        axesWhere(all, [&](char axis) { return axis != inner && axis != rows && axis != columns; });
    const ValueId left = arranged(node, a, batch + rows + inner);
    const ValueId right = arranged(node, b, batch + inner + columns);
    return {broadcastingMatMul(node, left, right), batch + rows + columns};
}

std::vector<Operand> operandsOf(const OpsetStep& node, std::string_view terms)
{
    std::vector<Operand> operands;
    for (const auto part : std::views::split(terms, ',')) {
        const std::string term(std::from_range, part);
        const ValueId value = node.input(operands.size());
        const std::size_t rank = node.shape(value).size();
        std::string axes =
            withoutEllipsis(term, rank - std::min(rank, withoutEllipsis(term, 0).size()));
        if (axes.size() != rank)
            refuse("its equation does not fit its inputs");
        if (std::ranges::any_of(axes,
                                [&](char axis) { return std::ranges::count(axes, axis) > 1; }))
            refuse("it cannot take a diagonal before opset 12");
        operands.push_back({value, std::move(axes)});
    }
    if (operands.empty())
        operands.push_back({node.input(0), ""});
    return operands;
}

std::string resultAxes(std::span<const Operand> operands, std::string_view equation)
{
    std::string all;
    for (const Operand& operand : operands)
        all += operand.axes;
    std::ranges::sort(all);
    const std::size_t unnamed =
        !all.empty() && all[0] < 'A' ? static_cast<std::size_t>('A' - all[0]) : 0;
    if (const std::size_t arrow = equation.find("->"); arrow != std::string_view::npos)
        return withoutEllipsis(std::string(equation.substr(arrow + 2)), unnamed);
    return withoutEllipsis("...", unnamed) + axesWhere(all, [&](char axis) {
               return axis >= 'A' && std::ranges::count(all, axis) == 1;
           });
}

} // namespace

void einsum(OpsetStep& node)
{
    if (node.leaves(12))
        defineEinsum(node);
}

void defineEinsum(OpsetStep& node)
{
    std::string equation = node.text("equation");
    std::erase(equation, ' ');
    const std::vector<Operand> operands = operandsOf(node, equation.substr(0, equation.find("->")));
    const std::string wanted = resultAxes(operands, equation);
    const auto neededAfter = [&](std::size_t index) {
        std::string axes = wanted;
        for (const Operand& later : operands | std::views::drop(index + 1))
            axes += later.axes;
        return axes;
    };
    Operand result = summedTo(node, operands[0], neededAfter(0));
    for (std::size_t index = 1; index < operands.size(); ++index) {
        const std::string kept = neededAfter(index);
        const Operand next = summedTo(node, operands[index], kept + result.axes);
        result = summedTo(node, productOf(node, result, next, kept), kept);
    }
    node.replaceBy({arranged(node, result, wanted)});
}

} // namespace fixpoint::steps
