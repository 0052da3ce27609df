#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <algorithm>
#include <cmath>

namespace fixpoint::steps {
namespace {

bool isNegative(std::int64_t number)
{
    return number < 0;
}

/// `added` is how many more axes the value has whose axes they are than input 0.
void countAxesFromFront(OpsetStep& node, std::int64_t added)
{
    OpsetStep::Integers axes = node.integers("axes");
    if (std::ranges::none_of(axes, isNegative))
        return;
    for (std::int64_t& axis : axes)
        axis = static_cast<std::int64_t>(axisFromFront(axis, node.rank(0) + added));
    std::ranges::sort(axes);
    node.set("axes", axes);
}

/// Whether a 0 in the target would copy a size that is 0 too.
bool zeroMeansTheSame(const OpsetStep& node, const Element& wanted, std::size_t axis)
{
    const std::optional<Shape>& sizes = node.inputType(0).shape;
    const Interval range = wanted.value.range();
    return wanted.isKnown() && (range.low > 0 || range.high < 0 ||
                                (sizes && axis < sizes->size() && (*sizes)[axis] == wanted.value));
}

void dropAllowZero(OpsetStep& node)
{
    node.remove("allowzero");
    if (node.inputType(0).elementCount().range().low > 0)
        return;
    const std::optional<Contents>& target = node.inputType(1).contents;
    bool isInDoubt = !target;
    for (std::size_t axis = 0; target && axis < target->size(); ++axis) {
        if (zeroMeansTheSame(node, (*target)[axis], axis))
            continue;
        isInDoubt = true;
        if ((*target)[axis].value == 0) {
            // The result has no elements, so any tensor of its shape and type is the same.
            node.replaceBy(
                {node.cast(node.add("ConstantOfShape", {node.input(1)}), node.elementType(0))});
            return;
        }
    }
    if (isInDoubt)
        node.warn("has lost allowzero, and may fail or give another shape for an empty input");
}

ValueId positionsAlong(OpsetStep& node, std::int64_t axis)
{
    const ValueId zero = node.scalar(0, DType::Int64);
    const ValueId size = node.add("Gather", {node.measure(node.input(0), axis), zero});
    return node.add("Range", {zero, size, node.scalar(1, DType::Int64)});
}

} // namespace

void negativeAxes(OpsetStep& node)
{
    if (!node.leaves(11))
        return;
    if (node.integer("axis") < 0)
        node.set("axis",
                 static_cast<std::int64_t>(axisFromFront(node.integer("axis"), node.rank(0))));
    countAxesFromFront(node, 0);
}

void unsqueeze(OpsetStep& node)
{
    if (node.leaves(11))
        countAxesFromFront(node, std::ssize(node.integers("axes")));
}

void shape(OpsetStep& node)
{
    if (!node.leaves(15) || (node.integer("start") == 0 && !node.has("end")))
        return;
    const ValueId start = node.list({node.integer("start")});
    const ValueId end = node.list({node.has("end") ? node.integer("end") : INT64_MAX});
    node.replaceBy({node.add("Slice", {node.add("Shape", {node.input(0)}), start, end})});
}

void reshape(OpsetStep& node)
{
    if (node.leaves(14) && node.integer("allowzero"))
        dropAllowZero(node);
}

void tile(OpsetStep& node)
{
    if (!node.reaches(6))
        return;
    // The first form repeats along one axis, and takes both numbers in the type of the data.
    const auto count = node.knownReals(1);
    const auto axis = node.knownReals(2);
    if (!count || !axis || count->size() != 1 || axis->size() != 1)
        refuse("its count and its axis would have to be constants");
    OpsetStep::Integers repeats(node.shape(node.input(0)).size(), 1);
    repeats[axisFromFront(std::llround(axis->front()), node.rank(0))] =
        std::llround(count->front());
    node.setInputs({node.input(0), node.list(repeats)});
}

void depthToSpace(OpsetStep& node)
{
    constexpr std::int64_t mostChannels = 1 << 20;
    if (!node.leaves(11) || node.text("mode") != "CRD")
        return;
    const std::optional<std::int64_t> channels = node.size(node.input(0), 1).number();
    const std::int64_t block = node.integer("blocksize");
    if (!channels || *channels > mostChannels || block < 1 || block > mostChannels)
        refuse("the mode CRD needs a fixed number of channels before opset 11");
    // The two modes differ only in the order of the channels.
    OpsetStep::Integers order;
    for (std::int64_t place = 0; place < std::min(block * block, *channels); ++place) {
        for (std::int64_t channel = place; channel < *channels; channel += block * block)
            order.push_back(channel);
    }
    node.setInput(0, node.add("Gather", {node.input(0), node.list(order)}, {{"axis", 1}}));
    node.remove("mode");
}

void trilu(OpsetStep& node)
{
    if (node.leaves(14))
        defineTrilu(node);
}

void defineTrilu(OpsetStep& node)
{
    ValueId diagonal = withTrailingAxes(node, positionsAlong(node, -2), 1, 1);
    if (node.input(1))
        diagonal = node.add("Add", {diagonal, node.input(1)});
    const ValueId isCleared =
        node.add(node.integer("upper") ? "Less" : "Greater", {positionsAlong(node, -1), diagonal});
    const DType dtype = node.elementType(0);
    node.replaceBy({dtype == DType::Bool
                        ? node.add("And", {node.add("Not", {isCleared}), node.input(0)})
                        : node.add("Where", {isCleared, node.scalar(0, dtype), node.input(0)})});
}

} // namespace fixpoint::steps
