#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"

#include <algorithm>
#include <cmath>

namespace fixpoint::steps {
namespace {

void dropUnitDilations(OpsetStep& node)
{
    if (std::ranges::all_of(node.integers("dilations"), [](auto gap) { return gap == 1; }))
        node.remove("dilations");
}

OpsetStep::Integers explicitPads(const OpsetStep& node)
{
    OpsetStep::Integers pads = node.integers("pads");
    pads.resize(2 * node.integers("kernel_shape").size());
    return pads;
}

/// For each spatial axis, how far the last window reaches beyond the padding. Nothing where that
/// depends on the input.
std::optional<OpsetStep::Integers> overhangs(const OpsetStep& node)
{
    const OpsetStep::Integers kernel = node.integers("kernel_shape");
    const OpsetStep::Integers pads = explicitPads(node);
    OpsetStep::Integers strides = node.integers("strides");
    strides.resize(kernel.size(), 1);
    OpsetStep::Integers found;
    for (std::size_t axis = 0; axis < kernel.size(); ++axis) {
        const auto position = static_cast<std::int64_t>(axis) + 2;
        const Dim reach = (node.size(node.output(0), position) - 1) * strides[axis] + kernel[axis];
        const Dim padded =
            node.size(node.input(0), position) + pads[axis] + pads[kernel.size() + axis];
        const auto overhang =
            strides[axis] == 1 ? std::optional<std::int64_t>(0) : (reach - padded).number();
        if (!overhang)
            return std::nullopt;
        found.push_back(std::max<std::int64_t>(*overhang, 0));
    }
    return found;
}

bool isAllZero(const OpsetStep::Integers& numbers)
{
    return std::ranges::all_of(numbers, [](std::int64_t number) { return number == 0; });
}

bool padsToSame(const OpsetStep& node)
{
    return node.text("auto_pad").starts_with("SAME");
}

/// More padding at the end does what ceil_mode does, as long as padding counts for nothing.
void padInPlaceOfCeilMode(OpsetStep& node)
{
    const auto extra = padsToSame(node) ? OpsetStep::Integers{} : overhangs(node);
    if (!extra)
        refuse("ceil_mode needs a fixed height and width there");
    node.remove("ceil_mode");
    if (isAllZero(*extra))
        return;
    OpsetStep::Integers pads = explicitPads(node);
    for (std::size_t axis = 0; axis < extra->size(); ++axis)
        pads[extra->size() + axis] += (*extra)[axis];
    node.set("pads", pads);
    node.remove("auto_pad");
}

/// Before opset 19, ONNX Runtime also counts what a window covers beyond the padding.
bool mayCountOverhang(const OpsetStep& node)
{
    if (!node.integer("ceil_mode") || !node.integer("count_include_pad") || padsToSame(node))
        return false;
    const auto extra = overhangs(node);
    return !extra || !isAllZero(*extra);
}

/// Overhangs that serve at every size: the most by which a window can reach beyond the end.
OpsetStep::Integers greatestOverhangs(const OpsetStep& node)
{
    OpsetStep::Integers found = node.integers("kernel_shape");
    OpsetStep::Integers strides = node.integers("strides");
    strides.resize(found.size(), 1);
    for (std::size_t axis = 0; axis < found.size(); ++axis)
        found[axis] = std::min(found[axis], strides[axis]) - 1;
    return found;
}

/// Zeros that are part of the input count, and nothing else does.
void padBeforePooling(OpsetStep& node)
{
    const OpsetStep::Integers pads = explicitPads(node);
    node.set("count_include_pad", 0);
    if (isAllZero(pads))
        return;
    const ValueId axes = node.list(integersFrom(2, 2 + std::ssize(pads) / 2));
    // ONNX Runtime merges a Pad into a pool, unless that has padding which does not count.
    OpsetStep::Integers uncounted(pads.size() / 2);
    uncounted.append_range(overhangs(node).value_or(greatestOverhangs(node)));
    node.set("pads", uncounted);
    node.remove("ceil_mode");
    const ValueId result =
        node.addCopy({node.add("Pad", {node.input(0), node.list(pads), {}, axes})})[0];
    if (!node.type(result).isComplete() || node.shape(result) != node.shape(node.output(0)))
        refuse("ceil_mode together with count_include_pad gives other averages before opset 19");
    node.replaceBy({result});
}

} // namespace

void maxPool(OpsetStep& node)
{
    if (node.leaves(12) && takesIntegers(node))
        computeInFloats(node);
    if (node.leaves(10)) {
        dropUnitDilations(node);
        if (node.integer("ceil_mode"))
            padInPlaceOfCeilMode(node);
    }
    if (node.leaves(8)) {
        node.keepOutputs(1);
        node.remove("storage_order");
    }
}

void averagePool(OpsetStep& node)
{
    if (node.reaches(19) && mayCountOverhang(node))
        node.warn("no longer counts what its last window covers beyond the padding, as ONNX "
                  "Runtime does before opset 19");
    if (node.leaves(19)) {
        dropUnitDilations(node);
        if (!node.has("dilations") && mayCountOverhang(node))
            padBeforePooling(node);
    }
    if (node.leaves(10) && node.integer("ceil_mode"))
        padInPlaceOfCeilMode(node);
}

void lpPool(OpsetStep& node)
{
    if (node.reaches(2)) {
        const float p = node.real("p");
        if (p != std::round(p))
            refuse("p must be a whole number from opset 2 on");
        node.set("p", static_cast<std::int64_t>(std::llround(p)));
    }
    if (node.leaves(18)) {
        dropUnitDilations(node);
        if (node.integer("ceil_mode"))
            padInPlaceOfCeilMode(node);
    }
}

void roiAlign(OpsetStep& node)
{
    constexpr const char* mode = "coordinate_transformation_mode";
    if (node.reaches(16) && !node.has(mode))
        node.set(mode, "output_half_pixel");
    if (node.leaves(16)) {
        if (node.text(mode) != "output_half_pixel")
            refuse("it cannot shift its regions by half a pixel before opset 16");
        node.remove(mode);
    }
}

} // namespace fixpoint::steps
