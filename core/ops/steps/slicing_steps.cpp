#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint::steps {
namespace {

using Integers = OpsetStep::Integers;

/// Before opset 10 a Slice has no steps, so a Gather picks the positions.
void gatherSteppedAxes(OpsetStep& node)
{
    constexpr std::int64_t mostPositions = 1 << 20;
    const Integers starts = node.constantIntegers(1);
    const Integers ends = node.constantIntegers(2);
    const Integers axes =
        node.input(3) ? node.constantIntegers(3) : integersFrom(0, std::ssize(starts));
    const Integers strides = node.constantIntegers(4);
    if (ends.size() != starts.size() || axes.size() != starts.size() ||
        strides.size() != starts.size())
        refuse("its starts, ends, axes and steps differ in length");
    ValueId result = node.input(0);
    for (std::size_t index = 0; index < axes.size(); ++index) {
        const std::int64_t axis = axes[index];
        const std::int64_t start = starts[index];
        if (strides[index] == 1) {
            result = node.add(
                "Slice", {result, node.list({start}), node.list({ends[index]}), node.list({axis})});
            continue;
        }
        const auto size = node.size(node.input(0), axis).number();
        const auto count = node.size(node.output(0), axis).number();
        if (!size || !count || *count > mostPositions)
            refuse("a step other than 1 needs an axis of fixed size before opset 10");
        const std::int64_t first =
            std::max<std::int64_t>(std::min(start < 0 ? start + *size : start, *size - 1), 0);
        Integers positions;
        for (std::int64_t taken = 0; taken < *count; ++taken)
            positions.push_back(first + taken * strides[index]);
        result = node.add("Gather", {result, node.list(positions)}, {{"axis", axis}});
    }
    node.replaceBy({result});
}

/// With num_outputs, the parts are rounded up and the last one takes what is left.
void spellOutParts(OpsetStep& node)
{
    const std::int64_t count = std::ssize(node.outputs());
    const Dim size = node.size(node.input(0), node.integer("axis"));
    if (size % count == 0)
        return;
    const ValueId whole = size.isNumber() ? node.list({*size.number()})
                                          : node.measure(node.input(0), node.integer("axis"));
    const ValueId others = node.list({count - 1});
    const ValueId part = node.add("Div", {node.add("Add", {whole, others}), node.list({count})});
    std::vector<ValueId> parts(node.outputs().size(), part);
    parts.back() = node.add("Sub", {whole, node.add("Mul", {part, others})});
    node.setInput(1, node.add("Concat", parts, {{"axis", 0}}));
}

void sliceIntoParts(OpsetStep& node)
{
    const ValueId axes = node.list({node.integer("axis")});
    std::vector<ValueId> parts;
    ValueId start = node.list({0});
    for (std::int64_t part = 0; part < std::ssize(node.outputs()); ++part) {
        const ValueId length = node.add("Gather", {node.input(1), node.list({part})});
        const ValueId end = part == 0 ? length : node.add("Add", {start, length});
        parts.push_back(node.add("Slice", {node.input(0), start, end, axes}));
        start = end;
    }
    node.replaceBy(std::move(parts));
}

void padAllAxes(OpsetStep& node)
{
    const Integers axes = node.constantIntegers(3);
    const std::size_t rank = node.shape(node.input(0)).size();
    const std::int64_t count = std::ssize(axes);
    // Picks from the amounts with a 0 after them.
    Integers picks(2 * rank, 2 * count);
    for (std::int64_t index = 0; const std::int64_t given : axes) {
        const std::size_t axis = axisFromFront(given, node.rank(0));
        picks[axis] = index;
        picks[rank + axis] = count + index++;
    }
    const ValueId amounts = node.add("Concat", {node.input(1), node.list({0})}, {{"axis", 0}});
    node.setInput(1, node.add("Gather", {amounts, node.list(picks)}));
    node.setInput(3, {});
}

void wrapByJoining(OpsetStep& node)
{
    const Integers amounts = node.constantIntegers(1);
    const Integers axes = node.input(3) ? node.constantIntegers(3) : integersFrom(0, node.rank(0));
    if (amounts.size() != 2 * axes.size())
        refuse("it must have two amounts for each axis");
    ValueId result = node.input(0);
    for (std::size_t index = 0; index < axes.size(); ++index) {
        const std::int64_t before = amounts[index];
        const std::int64_t after = amounts[axes.size() + index];
        if (before == 0 && after == 0)
            continue;
        const Dim size = node.size(node.input(0), axes[index]);
        if (std::min(before, after) < 0 || std::max(before, after) > size.range().high)
            refuse("before opset 19 it can neither crop nor wrap around more than once");
        if (std::max(before, after) > std::max<std::int64_t>(size.range().low, 1))
            node.warn("now wraps around at most once, so its axis must not be shorter than that");
        const auto piece = [&](std::int64_t start, std::int64_t end) {
            return node.add(
                "Slice", {result, node.list({start}), node.list({end}), node.list({axes[index]})});
        };
        std::vector<ValueId> pieces{result};
        if (before > 0)
            pieces.insert(pieces.begin(), piece(-before, INT64_MAX));
        if (after > 0)
            pieces.push_back(piece(0, after));
        result = node.add("Concat", pieces, {{"axis", axes[index]}});
    }
    node.replaceBy({result});
}

/// Indices may count from the back only since opset 11.
void countIndicesFromFront(OpsetStep& node)
{
    const std::optional<Tensor> indices = node.known(node.input(1));
    if (!indices) {
        const std::optional<Contents>& contents = node.inputType(1).contents;
        if (!contents || !std::ranges::all_of(*contents, &Element::isNonNegative))
            node.warn("must get no negative index, which has no meaning before opset 11");
        return;
    }
    Integers isFromBack = node.constantIntegers(1);
    for (std::int64_t& index : isFromBack)
        index = index < 0 ? 1 : 0;
    if (!std::ranges::contains(isFromBack, 1))
        return;
    const std::int64_t axis = node.integer("axis");
    const auto fixed = node.size(node.input(0), axis).number();
    const ValueId sizes = fixed ? node.list({*fixed}) : node.measure(node.input(0), axis);
    const ValueId size = node.add("Gather", {sizes, node.scalar(0, DType::Int64)});
    const ValueId mask = node.constant(tensorOfIntegers(DType::Int64, indices->dims, isFromBack));
    node.setInput(1, node.add("Add", {node.cast(node.input(1), DType::Int64),
                                      node.add("Mul", {mask, size})}));
}

} // namespace

void slice(OpsetStep& node)
{
    if (node.leaves(11)) {
        Integers axes = node.knownIntegers(3).value_or(Integers{});
        if (std::ranges::any_of(axes, [](std::int64_t axis) { return axis < 0; })) {
            for (std::int64_t& axis : axes)
                axis = static_cast<std::int64_t>(axisFromFront(axis, node.rank(0)));
            node.setInput(3, node.cast(node.list(axes), node.elementType(3)));
        }
    }
    if (node.leaves(10) && node.input(4)) {
        if (std::ranges::all_of(node.constantIntegers(4), [](auto step) { return step == 1; }))
            node.setInput(4, {});
        else
            gatherSteppedAxes(node);
    }
}

void split(OpsetStep& node)
{
    if (node.outputs().empty())
        return;
    if (node.reaches(18) && !node.input(1))
        node.set("num_outputs", std::ssize(node.outputs()));
    if (node.leaves(18) && node.has("num_outputs")) {
        node.remove("num_outputs");
        spellOutParts(node);
    }
    if (node.leaves(13) && node.input(1) && !node.known(node.input(1)))
        sliceIntoParts(node);
    negativeAxes(node);
}

void concat(OpsetStep& node)
{
    if (node.reaches(4) && !node.has("axis"))
        node.set("axis", 1);
    negativeAxes(node);
}

void pad(OpsetStep& node)
{
    if (node.reaches(2)) {
        node.set("pads", node.integers("paddings"));
        node.remove("paddings");
    }
    if (node.leaves(19) && node.text("mode") == "wrap")
        wrapByJoining(node);
    if (node.leaves(18) && node.input(3))
        padAllAxes(node);
    if (node.leaves(13) && node.inputType(0).dtype == DType::Bool)
        computeIn(node, DType::Int32);
    if (node.leaves(11) && takesIntegers(node))
        computeInFloats(node);
}

void gather(OpsetStep& node)
{
    if (node.leaves(11))
        countIndicesFromFront(node);
}

void scatter(OpsetStep& node)
{
    if (node.target() >= 11)
        node.become("ScatterElements", 11);
}

void scatterElements(OpsetStep& node)
{
    if (!node.leaves(11))
        return;
    countIndicesFromFront(node);
    node.become("Scatter", 10);
}

void indexTuples(OpsetStep& node)
{
    if (node.leaves(29))
        node.setInput(1, node.cast(node.input(1), DType::Int64));
}

} // namespace fixpoint::steps
