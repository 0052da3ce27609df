#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/element_math.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace fixpoint {
namespace {

Shape reducedShape(RuleContext& node, const Shape& input, const std::vector<bool>& isReduced)
{
    Shape shape;
    for (const auto [dim, reduced] : std::views::zip(input, isReduced)) {
        if (!reduced || node.flag("keepdims"))
            shape.push_back(reduced ? 1 : dim);
    }
    return shape;
}

/// What is left of a shape when it is not known which axes go, and perhaps not how many.
std::optional<Shape> reducedAlongUnknownAxes(RuleContext& node, Shape shape,
                                             const std::optional<std::vector<Dim>>& axes)
{
    if (node.flag("keepdims")) {
        std::ranges::replace_if(shape, [](Dim dim) { return dim != 1; }, Dim::unknown());
        return shape;
    }
    if (!axes || axes->size() > shape.size())
        return std::nullopt;
    return Shape(shape.size() - axes->size());
}

/// Sets the output's shape, and tells which axes of the input are reduced, where that is known.
std::optional<std::vector<bool>> setReducedShape(RuleContext& node)
{
    const auto entries = listParameter(node, "axes", 1);
    const auto axes = entries ? numbersOf(*entries) : std::nullopt;
    const bool reducesAll = axes && axes->empty() && !node.flag("noop_with_empty_axes");
    const auto& input = node.shape(0);
    if (!input && reducesAll && !node.flag("keepdims"))
        node.setShape(0, Shape{});
    if (input && !axes)
        node.setShape(0, reducedAlongUnknownAxes(node, *input, entries));
    if (!input || !axes)
        return std::nullopt;
    std::vector<bool> isReduced =
        markedAxes(node, reducesAll ? firstAxes(input->size()) : *axes, input->size());
    node.setShape(0, reducedShape(node, *input, isReduced));
    return isReduced;
}

void reduce(RuleContext& node)
{
    setReducedShape(node);
}

/// A sum or product of floats depends on the order, which is the runtime's to choose.
bool dependsOnOrder(BinaryMath compute, DType dtype)
{
    return isFloat(dtype) && (compute == &ElementMath::add || compute == &ElementMath::multiply);
}

template <BinaryMath Compute>
void reduceWithContents(RuleContext& node)
{
    const auto isReduced = setReducedShape(node);
    const Type& input = node.input(0);
    if (!isReduced || !input.contents || dependsOnOrder(Compute, input.dtype))
        return;
    const ElementMath math(node, input.dtype);
    std::map<Position, Element> results;
    for (const Position& position : positionsIn(input.shape)) {
        Position group = position;
        for (auto [coordinate, reduced] : std::views::zip(group, *isReduced))
            coordinate = reduced ? 0 : coordinate;
        const Element element = elementAt(input, position);
        if (const auto [result, isNew] = results.emplace(group, element); !isNew)
            result->second = (math.*Compute)(result->second, element);
    }
    node.setContents(0, Contents(std::from_range, results | std::views::values));
}

/// The least and the greatest element of a progression are at its ends.
template <BinaryMath Compute>
void reduceToExtreme(RuleContext& node)
{
    reduceWithContents<Compute>(node);
    const auto& progression = node.input(0).progression;
    const Dim count = node.input(0).elementCount();
    if (!progression || node.output(0).elementCount() != 1 || !node.assume(atLeast(count, 1)))
        return;
    const ElementMath math(node, DType::Int64);
    node.setContents(0, {(math.*Compute)(Element::ofInteger(progression->first),
                                         Element::ofInteger(progression->at(count - 1)))});
}

void indexOfExtreme(RuleContext& node)
{
    if (const auto& input = node.shape(0, 1)) {
        std::vector<bool> isReduced(input->size());
        isReduced[node.axis(node.intAttribute("axis"), input->size())] = true;
        node.setShape(0, reducedShape(node, *input, isReduced));
    }
}

void topK(RuleContext& node)
{
    node.shape(1, 1, 1);
    const Dim k = node.opset() < 10 ? Dim(node.intAttribute("k")) : scalarIn(node, 1).value;
    std::optional<Shape> shape = node.shape(0, 1);
    if (!shape)
        return;
    const std::size_t axis = node.axis(node.intAttribute("axis"), shape->size());
    node.require(atLeast((*shape)[axis], k), node.axisName(0, axis), "k");
    (*shape)[axis] = node.require(atLeast(k, 0), "k") ? k : Dim::unknown();
    node.setShape(0, shape);
    node.setShape(1, shape);
}

template <BinaryMath Compute, std::int64_t Neutral>
void accumulate(RuleContext& node)
{
    keepShape(node);
    const Type& input = node.input(0);
    const auto number = scalarIn(node, 1).value.number();
    if (!node.shape(0, 1) || !number)
        return;
    const std::size_t axis = node.axis(*number, input.shape->size());
    if (!input.contents)
        return;
    const std::int64_t step = node.flag("reverse") ? 1 : -1;
    const ElementMath math(node, input.dtype);
    computeContents(node, 0, [&](Position position) {
        Element result = math.constant(Neutral);
        position[axis] += node.flag("exclusive") ? step : 0;
        for (; offsetOf(input, position); position[axis] += step)
            result = (math.*Compute)(result, elementAt(input, position));
        return dependsOnOrder(Compute, input.dtype) ? Element{} : result;
    });
}

void logCumSumExp(RuleContext& node)
{
    keepShape(node);
    if (const auto rank = node.input(0).rank())
        node.axis(node.intAttribute("axis"), *rank);
}

} // namespace

Family reductionFamily()
{
    return {
        "Reductions",
        Purpose::Math,
        "",
        {
            {"ReduceL1", reduce, {.steps = steps::reduce, .floats = FloatRole::Accumulates}},
            {"ReduceL2", reduce, {.steps = steps::reduce, .floats = FloatRole::Accumulates}},
            {"ReduceLogSum", reduce, {.steps = steps::reduce}},
            {"ReduceLogSumExp",
             reduce,
             {.steps = steps::reduce, .definition = steps::defineReduceLogSumExp}},
            {"ReduceMax",
             reduceToExtreme<&ElementMath::maximum>,
             {.steps = steps::reduceToExtreme, .floats = FloatRole::Passes}},
            {"ReduceMean", reduce, {.steps = steps::reduce, .floats = FloatRole::Passes}},
            {"ReduceMin",
             reduceToExtreme<&ElementMath::minimum>,
             {.steps = steps::reduceToExtreme, .floats = FloatRole::Passes}},
            {"ReduceProd",
             reduceWithContents<&ElementMath::multiply>,
             {.steps = steps::reduce, .floats = FloatRole::Accumulates}},
            {.name = "ReduceSum",
             .infer = reduceWithContents<&ElementMath::add>,
             .traits = {.steps = steps::reduce, .floats = FloatRole::Accumulates},
             .note = "All reductions treat an empty input like any other, as ONNX's tests do. "
                     "ONNX Runtime then ignores negative axes and noop_with_empty_axes."},
            {"ReduceSumSquare", reduce, {.steps = steps::reduce, .floats = FloatRole::Accumulates}},
            {"ArgMax", indexOfExtreme, {.kinds = deviceOnly, .steps = steps::indexOfExtreme}},
            {"ArgMin", indexOfExtreme, {.kinds = deviceOnly, .steps = steps::indexOfExtreme}},
            {"TopK", topK, {.steps = steps::topK}},
            {"CumSum", accumulate<&ElementMath::add, 0>, {.floats = FloatRole::Accumulates}},
            {"CumProd",
             accumulate<&ElementMath::multiply, 1>,
             {.kinds = deviceOnly, .floats = FloatRole::Accumulates}},
            {"LogCumSumExp", logCumSumExp, {.kinds = deviceOnly, .axis = AxisRole::Mixed}},
        },
        {.kinds = liftsParameters}};
}

} // namespace fixpoint
