#include "core/ops/families/network/matrix.h"

#include "core/ops/broadcasting.h"
#include "core/ops/families/network/einsum.h"
#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/steps/steps.h"

namespace fixpoint {
namespace {

Dim takeLast(Shape& shape)
{
    const Dim last = shape.back();
    shape.pop_back();
    return last;
}

void matMul(RuleContext& node)
{
    node.setShape(0, matMulShape(node, 0, 1));
}

/// A scale or zero point of the right operand is one number, or one for each column, perhaps of
/// each matrix in a stack.
void requirePerColumn(RuleContext& node, std::size_t parameter, std::size_t operand)
{
    std::optional<Shape> shape = node.shape(operand);
    if (!shape || shape->size() < 2)
        return;
    if (node.input(parameter).rank() == 1) {
        requireOneOrEach(node, parameter, {shape->back(), "the number of columns"});
    } else if (node.input(parameter).rank() == shape->size()) {
        shape->end()[-2] = 1;
        requireStretchesTo(node, parameter, *shape, "one row of each matrix");
    }
}

void matMulInteger(RuleContext& node)
{
    matMul(node);
    requirePerColumn(node, 3, 1);
}

void qLinearMatMul(RuleContext& node)
{
    node.setShape(0, matMulShape(node, 0, 3));
    requirePerColumn(node, 4, 3);
    requirePerColumn(node, 5, 3);
}

void gemm(RuleContext& node)
{
    if (node.opset() < 29) {
        node.setShape(0, gemmShape(node, 0, 1, 2));
        return;
    }
    std::optional<Shape> a = node.shape(0, 1);
    Shape b = node.dims(1, 2);
    if (!a)
        return;
    if (node.flag("transA") && a->size() > 1)
        std::swap(a->end()[-2], a->back());
    if (node.flag("transB"))
        std::swap(b[0], b[1]);
    const Shape result = matMulShape(node, *a, b, node.inputName(0), node.inputName(1));
    node.setShape(0, result);
    requireStretchesTo(node, 2, result, "the product");
}

void groupedMatMul(RuleContext& node)
{
    const auto [rows, inner] = node.dims<2>(0);
    auto [groups, weightRows, columns] = node.dims<3>(1);
    if (node.flag("transB"))
        std::swap(weightRows, columns);
    node.require(equal(inner, weightRows), node.axisName(0, 1), "the rows of a group's matrix");
    Shape result = requireShape(node, 2, {{rows, "the number of rows"}, {}});
    result.push_back(columns);
    node.setShape(0, std::move(result));
    requireShape(node, 3, {{groups, "the number of groups"}, {columns, "the number of columns"}});
}

void det(RuleContext& node)
{
    if (auto shape = node.shape(0, 2)) {
        const Dim columns = takeLast(*shape);
        node.require(equal(takeLast(*shape), columns), "the number of rows",
                     "the number of columns");
        node.setShape(0, shape);
    }
}

} // namespace

Shape matMulShape(RuleContext& node, Shape a, Shape b, std::string_view aName,
                  std::string_view bName)
{
    const std::string left = fmt::format("the last axis of {} {}", aName, toString(a));
    const std::string right =
        fmt::format("the {} of {} {}", b.size() > 1 ? "row count" : "length", bName, toString(b));
    // A vector has no rows or columns to give to the result.
    Shape matrix;
    const Dim inner = takeLast(a);
    if (!a.empty())
        matrix.push_back(takeLast(a));
    if (b.size() > 1)
        matrix.push_back(takeLast(b));
    node.require(equal(inner, takeLast(b)), left, right);

    Shape result = broadcastShapes(node, a, b, fmt::format("the batch of {}", aName),
                                   fmt::format("the batch of {}", bName));
    result.append_range(matrix);
    return result;
}

std::optional<Shape> matMulShape(RuleContext& node, std::size_t a, std::size_t b)
{
    const auto& left = node.shape(a, 1);
    const auto& right = node.shape(b, 1);
    if (!left || !right)
        return std::nullopt;
    return matMulShape(node, *left, *right, node.inputName(a), node.inputName(b));
}

Shape gemmShape(RuleContext& node, std::size_t a, std::size_t b, std::size_t c)
{
    const auto left = node.dims<2>(a);
    const auto right = node.dims<2>(b);
    const std::size_t leftInner = node.flag("transA") ? 0 : 1;
    const std::size_t rightInner = node.flag("transB") ? 1 : 0;
    node.require(equal(left.at(leftInner), right.at(rightInner)), node.axisName(a, leftInner),
                 node.axisName(b, rightInner));
    Shape result{left.at(1 - leftInner), right.at(1 - rightInner)};
    requireStretchesTo(node, c, result, "the product");
    return result;
}

Family matrixFamily()
{
    return {
        "Matrix products",
        Purpose::Layer,
        "",
        {
            counting(multiplies, {"MatMul", matMul}),
            counting(multiplies, {"MatMulInteger", matMulInteger}),
            counting(multiplies, {"QLinearMatMul", qLinearMatMul}),
            counting(multipliesTransposed, {"Gemm", gemm, {.steps = steps::gemm}}),
            counting(multiplies, {"GroupedMatMul", groupedMatMul}),
            counting(
                sumsProducts,
                {.name = "Einsum",
                 .infer = einsum,
                 .traits = {.steps = steps::einsum, .floats = FloatRole::Scales},
                 .note = "As in ONNX Runtime, an axis of size 1 broadcasts against the same letter "
                         "in another input."}),
            {"Det", det},
        }};
}

} // namespace fixpoint
