#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/element_math.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

void requireLength(RuleContext& node, std::string_view name, std::size_t length, std::size_t needed,
                   std::string_view reason)
{
    if (length != needed)
        node.fail("{} has length {}, but must have length {}: {}", name, length, needed, reason);
}

/// The axes that an optional list names; the first `count` where it is absent.
std::optional<std::vector<std::size_t>> axesOrFirst(RuleContext& node, std::size_t input,
                                                    std::size_t count, std::size_t rank)
{
    const auto entries = listParameter(node, "axes", input);
    const auto axes = entries ? numbersOf(*entries) : std::nullopt;
    if (!axes)
        return std::nullopt;
    return node.axes(axes->empty() ? firstAxes(count) : *axes, rank);
}

/// A bound of a slice, counted from the front. It may still lie outside the axis.
Dim fromFront(RuleContext& node, const Element& entry, Dim size)
{
    const Dim bound = entry.value;
    if (entry.isSize)
        return bound;
    // Exporters write any huge number for "to the end".
    const std::int64_t far = size.number().value_or(maxNamedSize - 1);
    if (bound == size || bound.range().low > far)
        return size;
    if (bound.range().high < -far)
        return -1;
    return bound + size * (1 - oneIfAtLeast(node, bound, 0));
}

/// How many of the positions from `first` up to `end` lie within an axis.
Dim overlap(RuleContext& node, Dim first, Dim end, Dim size)
{
    const Dim fromFirst = lesserOf(node, end - first, size - first);
    const Dim fromZero = lesserOf(node, end, size);
    const Dim count =
        node.assume(atLeast(first, 0)) ? fromFirst : lesserOf(node, fromFirst, fromZero);
    return count == size ? size : greaterOf(node, count, 0);
}

/// What a slice takes of one axis.
struct Cut {
    Dim first = 0;
    Dim step = 1;
    Dim length;
};

Cut cutAxis(RuleContext& node, Dim size, const Element& start, const Element& end, Dim step)
{
    if (step == 0)
        node.fail("a step is 0, but must be positive or negative");
    const Dim first = fromFront(node, start, size);
    if (first == 0 && end.isSize && step == 1)
        return {0, 1, lesserOf(node, end.value, size)};
    if (node.assume(atLeast(step, 1)))
        return {greaterOf(node, first, 0), step,
                ceilDiv(overlap(node, first, fromFront(node, end, size), size), step)};
    if (!node.assume(atLeast(-1, step)))
        return {Dim::unknown(), step, Dim::unknown()};
    const Dim top = greaterOf(node, first, 0);
    const auto lengthDownTo = [&](Dim last) {
        return ceilDiv(overlap(node, last + 1, top + 1, size), -max(step, -INT64_MAX));
    };
    const Dim length = lengthDownTo(fromFront(node, end, size));
    const bool isOpenEnded = end.value == INT32_MAX || end.value == INT64_MAX;
    return {min(top, size - 1), step,
            isOpenEnded ? node.disputed(lengthDownTo(-1), length) : length};
}

void slice(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0, 1);
    node.setShape(0, sameRank(shape));
    auto starts = listParameter(node, "starts", 1);
    auto ends = listParameter(node, "ends", 2);
    auto steps = listParameter(node, "steps", 4);
    const auto listed = listParameter(node, "axes", 3);
    const auto& counted = starts ? starts : ends ? ends : listed;
    if (!shape || !counted || (counted->empty() && !starts && !ends))
        return;
    const std::size_t count = counted->size();
    const auto axes = axesOrFirst(node, 3, count, shape->size());
    if (!axes)
        return;
    const std::vector<Dim> unknowns(count);
    starts = starts.value_or(unknowns);
    ends = ends.value_or(unknowns);
    steps = steps && steps->empty() ? std::vector<Dim>(count, 1) : steps.value_or(unknowns);
    requireLength(node, "ends", ends->size(), count, "that of starts");
    requireLength(node, "axes", axes->size(), count, "that of starts");
    requireLength(node, "steps", steps->size(), count, "that of starts");

    std::vector<Cut> cuts(shape->size());
    for (std::size_t entry = 0; entry < count; ++entry) {
        const auto bound = [&](std::size_t input, const std::vector<Dim>& values) {
            const auto& contents = node.input(input).contents;
            return contents ? contents->at(entry) : Element::ofInteger(values[entry]);
        };
        const std::size_t axis = (*axes)[entry];
        cuts[axis] =
            cutAxis(node, (*shape)[axis], bound(1, *starts), bound(2, *ends), (*steps)[entry]);
        (*shape)[axis] = cuts[axis].length;
    }
    node.setShape(0, shape);
    computeContents(node, 0, [&](Position position) {
        for (auto [coordinate, cut] : std::views::zip(position, cuts))
            coordinate = (cut.first + cut.step * coordinate).number().value_or(-1);
        return elementAt(node.input(0), position);
    });
    if (const auto& whole = node.input(0).progression; whole && cuts.size() == 1)
        setProgression(node, {whole->at(cuts[0].first), whole->step * cuts[0].step});
}

std::vector<Dim> equalParts(RuleContext& node, Dim size, std::size_t axis)
{
    const auto count = static_cast<std::int64_t>(node.outputCount());
    if (node.opset() < 18) {
        const bool divides =
            node.require(divisible(size, count), node.axisName(0, axis), "the number of outputs");
        return std::vector(node.outputCount(), divides ? size / count : Dim::unknown());
    }
    if (!node.hasAttribute("num_outputs"))
        node.stop({Fault::Subject::Signature,
                   "from opset 18 it needs either the input split or the attribute num_outputs"});
    if (node.intAttribute("num_outputs") != count)
        node.stop({Fault::Subject::Signature,
                   fmt::format("num_outputs is {}, but must be the number of outputs, which is {}",
                               node.intAttribute("num_outputs"), count)});
    std::vector parts(node.outputCount(), ceilDiv(size, count));
    parts.back() = size - parts[0] * (count - 1);
    return parts;
}

std::vector<Dim> partsOfSplit(RuleContext& node, Dim size, std::size_t axis)
{
    if (node.hasInput(1) && node.hasAttribute("num_outputs"))
        node.stop(
            {Fault::Subject::Signature,
             "it has both the input split and the attribute num_outputs, but takes only one"});
    const auto parts = listParameter(node, "split", 1);
    if (!parts)
        return std::vector<Dim>(node.outputCount());
    if (parts->empty())
        return equalParts(node, size, axis);
    requireLength(node, "split", parts->size(), node.outputCount(), "one entry for each output");
    for (const Dim part : *parts)
        node.require(atLeast(part, 0), "an entry of split");
    node.require(equal(std::ranges::fold_left(*parts, Dim(0), std::plus{}), size),
                 "the sum of split " + toString(*parts), node.axisName(0, axis));
    return *parts;
}

void split(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0, 1);
    if (!shape)
        return;
    const std::size_t axis = node.axis(node.intAttributeOr("axis", 0), shape->size());
    Dim offset = 0;
    std::size_t output = 0;
    for (const Dim part : partsOfSplit(node, (*shape)[axis], axis)) {
        (*shape)[axis] = part;
        node.setShape(output, shape);
        computeContents(node, output++, [&](Position position) {
            position[axis] = (offset + position[axis]).number().value_or(-1);
            return elementAt(node.input(0), position);
        });
        offset = offset + part;
    }
}

Element concatenatedAt(const RuleContext& node, std::size_t axis, Position position)
{
    for (std::size_t input = 0; input < node.inputCount(); ++input) {
        const auto size = node.input(input).shape.value()[axis].number();
        if (!size || position[axis] < *size)
            return elementAt(node.input(input), position);
        position[axis] -= *size;
    }
    return {};
}

void concat(RuleContext& node)
{
    std::size_t first = 0;
    while (first < node.inputCount() && !node.shape(first, 1))
        ++first;
    if (first == node.inputCount())
        return;
    Shape shape = *node.shape(first);
    node.setShape(0, Shape(shape.size()));
    const std::size_t axis = node.axis(node.intAttributeOr("axis", 1), shape.size());
    // For each axis, the input that its size comes from.
    std::vector sources(shape.size(), first);
    shape[axis] = 0;
    for (std::size_t input = 0; input < node.inputCount(); ++input) {
        if (const auto rank = node.input(input).rank(); rank && rank != shape.size())
            node.fail(
                "input {} is {} and input {} is {}, but they must have one rank, not {} and {}",
                first, node.input(first), input, node.input(input), shape.size(), *rank);
        const Shape dims = node.dims(input, shape.size());
        for (std::size_t other = 0; other < shape.size(); ++other) {
            if (other == axis || dims[other] == shape[other])
                continue;
            shape[other] =
                node.unify(shape[other], dims[other], node.axisName(sources[other], other),
                           node.axisName(input, other));
            sources[other] = shape[other] == dims[other] ? input : sources[other];
        }
        shape[axis] = shape[axis] + dims[axis];
    }
    node.setShape(0, shape);
    computeContents(node, 0,
                    [&](Position at) { return concatenatedAt(node, axis, std::move(at)); });
}

void setPaddedContents(RuleContext& node, const Shape& before)
{
    if (node.stringAttribute("mode") != "constant")
        return;
    const Type& input = node.input(0);
    const Element zero = ElementMath(node, input.dtype).constant(0);
    const Element fill = node.hasInput(2)             ? node.single(2)
                         : node.hasAttribute("value") ? Element{}
                                                      : zero;
    if (!input.contents || !numbersOf(before))
        return;
    computeContents(node, 0, [&](Position position) {
        for (auto [coordinate, amount] : std::views::zip(position, before))
            coordinate = (coordinate - amount).number().value_or(-1);
        return offsetOf(input, position) ? elementAt(input, position) : fill;
    });
}

/// Every mode but constant pads with elements of the axis. A mirror leaves out the one at the edge.
void requireSomethingToCopy(RuleContext& node, std::size_t axis, Dim amount)
{
    const std::string& mode = node.stringAttribute("mode");
    if (mode.empty() || mode == "constant" || !proves(atLeast(amount, 1)))
        return;
    const Dim size = node.input(0).shape.value()[axis];
    if (mode == "reflect")
        node.require(atLeast(size, amount + 1), node.axisName(0, axis),
                     fmt::format("what a reflection of {} needs", amount));
    else if (size == 0)
        node.fail("{} is empty, so mode {} has nothing to copy", node.axisName(0, axis), mode);
}

void pad(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0);
    node.setShape(0, sameRank(shape));
    if (!shape)
        return;
    // Only axes that are left out mean all of them; an empty list means none.
    const auto axes = axesOrFirst(node, 3, node.hasInput(3) ? 0 : shape->size(), shape->size());
    if (!axes)
        return;
    const std::size_t count = axes->size();
    const auto amounts = listParameter(node, node.opset() < 2 ? "paddings" : "pads", 1)
                             .value_or(std::vector<Dim>(2 * count));
    requireLength(node, "pads", amounts.size(), 2 * count, "two entries for each padded axis");
    Shape before(shape->size(), 0);
    for (std::size_t entry = 0; entry < count; ++entry) {
        const std::size_t axis = (*axes)[entry];
        before[axis] = amounts[entry];
        requireSomethingToCopy(node, axis, max(amounts[entry], amounts[entry + count]));
        const Dim padded = (*shape)[axis] + amounts[entry] + amounts[entry + count];
        const bool fits = node.require(atLeast(padded, 0), fmt::format("the padded axis {}", axis));
        (*shape)[axis] = fits ? padded : Dim::unknown();
    }
    node.setShape(0, shape);
    setPaddedContents(node, before);
}

void centerCropPad(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0);
    node.setShape(0, sameRank(shape));
    if (!shape)
        return;
    const auto axes =
        node.axes(node.intsAttribute("axes").value_or(firstAxes(shape->size())), shape->size());
    const Shape sizes = sizesIn(node, 1).value_or(Shape(axes.size()));
    requireLength(node, node.inputName(1), sizes.size(), axes.size(), "one entry for each axis");
    for (const auto [axis, size] : std::views::zip(axes, sizes))
        (*shape)[axis] = size;
    node.setShape(0, shape);
}

bool takesAllInOrder(const NodeView& node, const Type& output)
{
    return keepsWholeType(node, output) && (!node.hasInput(4) || allElementsAre(node.input(4), 1));
}

} // namespace

Family slicingFamily()
{
    return {"Cutting and joining",
            Purpose::Shape,
            "",
            {
                {.name = "Slice",
                 .infer = slice,
                 .traits = {.kinds = KindRules{Lifting::parametersFrom(1), Asking::ShapeAfterFirst,
                                               Placement::WithFirstInput},
                            .isNoOp = takesAllInOrder,
                            .data = DataRole::Moved,
                            .steps = steps::slice},
                 .note = "An end of INT32_MAX or INT64_MAX runs to the end of the axis in the "
                         "direction of the step, as in ONNX Runtime."},
                {"Split",
                 split,
                 {.kinds = liftsParameters, .steps = steps::split, .floats = FloatRole::Passes}},
                {.name = "Concat",
                 .infer = concat,
                 .traits = {.kinds = KindRules{.asking = Asking::ShapeWithShape,
                                               .placement = Placement::AnyShape},
                            .isNoOp = hasOneInput,
                            .data = DataRole::Moved,
                            .axis = AxisRole::Joined,
                            .steps = steps::concat},
                 .note = "An empty input must fit the others too, although ONNX Runtime skips it."},
                {"Pad",
                 pad,
                 {.kinds = liftsParameters,
                  .isNoOp = hasNeutralOperand<0>,
                  .steps = steps::pad,
                  .floats = FloatRole::Passes},
                 {{"mode", {"constant", "reflect", "edge"}, 1, {"wrap"}},
                  {"mode", {"constant", "reflect", "edge", "wrap"}, 19}},
                 "A reflection must be shorter than its axis, as in ONNX Runtime."},
                {"CenterCropPad", centerCropPad},
            }};
}

} // namespace fixpoint
