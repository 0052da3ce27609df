#include "core/ops/broadcasting.h"
#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/float_formulas.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

/// The greatest number whose square fits in int64.
constexpr std::int64_t maxBlocksize = 3'037'000'499;

void transpose(RuleContext& node)
{
    auto perm = node.intsAttribute("perm", {.min = 0});
    if (!perm && !node.shape(0))
        return;
    const Shape input = node.shape(0).value_or(Shape(perm ? perm->size() : 0));
    node.setShape(0, Shape(input.size()));
    if (!perm) {
        perm = firstAxes(input.size());
        std::ranges::reverse(*perm);
    }
    if (perm->size() != input.size())
        node.fail("perm {} has length {}, but the input {} has rank {}", *perm, perm->size(),
                  toString(input), input.size());
    const std::vector<std::size_t> axes = node.axes(*perm, input.size());
    Shape shape;
    for (const std::size_t axis : axes)
        shape.push_back(input[axis]);
    node.setShape(0, shape);
    computeContents(node, 0, [&](const Position& position) {
        Position source(position.size());
        for (const auto [axis, coordinate] : std::views::zip(axes, position))
            source[axis] = coordinate;
        return elementAt(node.input(0), source);
    });
}

void expand(RuleContext& node)
{
    node.shape(1, 1, 1);
    const auto target = sizesIn(node, 1);
    if (!target || !node.shape(0))
        return;
    node.setShape(0,
                  broadcastShapes(node, *node.shape(0), *target, "the input", "the target shape"));
    computeContents(node, 0, [&](const Position& position) {
        return elementBroadcastTo(node.input(0), position);
    });
}

/// Up to opset 5, Tile repeats along one axis, and takes both numbers as inputs.
Shape repeatsAlongOneAxis(RuleContext& node, std::size_t rank)
{
    const auto number = [&](std::size_t input) {
        const Element element = scalarIn(node, input);
        return element.real ? floats::asFraction(element).value : element.value;
    };
    const auto axis = number(2).number();
    if (!axis)
        return Shape(rank);
    Shape repeats(rank, 1);
    repeats[node.axis(*axis, rank)] = number(1);
    return repeats;
}

void tile(RuleContext& node)
{
    node.setShape(0, sameRank(node.shape(0)));
    const auto rank = node.input(0).rank();
    if (node.opset() < 6 && !rank)
        return;
    if (node.opset() >= 6)
        node.shape(1, 1, 1);
    const auto repeats = node.opset() < 6 ? repeatsAlongOneAxis(node, *rank) : sizesIn(node, 1);
    if (!repeats)
        return;
    const Shape input = node.shape(0).value_or(Shape(repeats->size()));
    if (repeats->size() != input.size())
        node.fail("{} has length {}, but must have one entry for each of the input's {} axes",
                  node.inputName(1), repeats->size(), input.size());
    Shape shape;
    std::ranges::transform(input, *repeats, std::back_inserter(shape), std::multiplies{});
    node.setShape(0, shape);
    computeContents(node, 0, [&](Position position) {
        for (auto [coordinate, size] : std::views::zip(position, input))
            coordinate = (coordinate % size).number().value_or(-1);
        return elementAt(node.input(0), position);
    });
}

Dim exactShare(RuleContext& node, Dim size, Dim divisor, std::string_view sizeName,
               std::string_view divisorName)
{
    return node.require(divisible(size, divisor), sizeName, divisorName) ? size / divisor
                                                                         : Dim::unknown();
}

void depthToSpace(RuleContext& node)
{
    const auto [n, c, h, w] = node.dims<4>(0);
    const Dim block = node.intAttribute("blocksize", {1, maxBlocksize});
    const Dim channels =
        exactShare(node, c, block * block, "the number of channels", "blocksize squared");
    node.setShape(0, Shape{n, channels, h * block, w * block});
}

void spaceToDepth(RuleContext& node)
{
    const auto [n, c, h, w] = node.dims<4>(0);
    const Dim block = node.intAttribute("blocksize", {1, maxBlocksize});
    node.setShape(0,
                  Shape{n, c * block * block, exactShare(node, h, block, "the height", "blocksize"),
                        exactShare(node, w, block, "the width", "blocksize")});
}

void trilu(RuleContext& node)
{
    keepShape(node);
    node.shape(0, 2);
    scalarIn(node, 1);
}

void reverseSequence(RuleContext& node)
{
    keepShape(node);
    const auto batchAxis = static_cast<std::size_t>(node.intAttribute("batch_axis", {0, 1}));
    if (std::cmp_equal(node.intAttribute("time_axis", {0, 1}), batchAxis))
        node.stop(
            {Fault::Subject::Signature,
             fmt::format("batch_axis and time_axis are both {}, but must differ", batchAxis)});
    const auto [lengths] = node.dims<1>(1);
    if (const auto& shape = node.shape(0, 2))
        node.require(equal(lengths, (*shape)[batchAxis]), "the length of " + node.inputName(1),
                     "the batch size");
}

bool keepsOrderOfAxes(const NodeView& node, const Type& output)
{
    const Attribute* perm = findAttribute(node.attributes, "perm");
    const auto* axes = perm ? perm->get<std::vector<std::int64_t>>() : nullptr;
    return keepsWholeType(node, output) &&
           (axes ? std::ranges::is_sorted(*axes) : output.rank() < 2);
}

} // namespace

Family rearrangingFamily()
{
    return {
        "Rearranging and repeating",
        Purpose::Shape,
        "",
        {
            {"Transpose", transpose, {.isNoOp = keepsOrderOfAxes, .data = DataRole::Moved}},
            {.name = "Expand",
             .infer = expand,
             .traits = {.kinds = liftsParameters,
                        .isNoOp = keepsWholeType,
                        .data = DataRole::Moved},
             .note =
                 "A scalar shape is an error, although ONNX Runtime takes it for a list of one."},
            {"Tile",
             tile,
             {.kinds = liftsParameters,
              .isNoOp = keepsWholeType,
              .data = DataRole::Moved,
              .steps = steps::tile}},
            {"DepthToSpace",
             depthToSpace,
             {.steps = steps::depthToSpace},
             {{"mode", {"DCR", "CRD"}, 11}}},
            {"SpaceToDepth", spaceToDepth, {}, {{"mode", {"DCR", "CRD"}, 28}}},
            {"Trilu",
             trilu,
             {.kinds = liftsParameters, .steps = steps::trilu, .floats = FloatRole::Passes}},
            {"ReverseSequence", reverseSequence},
        }};
}

} // namespace fixpoint
