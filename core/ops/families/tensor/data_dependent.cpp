#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/float_formulas.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// The positions of an input's elements that are not 0, where all its elements are numbers.
std::optional<std::vector<Position>> nonZeroPositions(const RuleContext& node, std::size_t input)
{
    if (!node.reals(input))
        return std::nullopt;
    std::vector<Position> positions = positionsIn(node.input(input).shape);
    std::erase_if(positions, [&](const Position& position) {
        return floats::numberOf(elementAt(node.input(input), position)) == 0;
    });
    return positions;
}

void nonZero(RuleContext& node)
{
    const auto& shape = node.shape(0);
    const Dim rank = !shape           ? Dim::unknown()
                     : shape->empty() ? node.disputed(1, 0)
                                      : std::ssize(*shape);
    // Before Range, exporters counted with the positions in a tensor of ones.
    if (node.input(0).progression == Progression{1} && node.input(0).elementCount().isKnown()) {
        node.setShape(0, Shape{rank, node.input(0).elementCount()});
        if (rank == 1)
            setProgression(node, {0, 1});
        return;
    }
    const auto found = nonZeroPositions(node, 0);
    node.setShape(0, Shape{rank, found ? std::ssize(*found) : node.dataDependent(0, 1)});
    if (!found || shape->empty())
        return;
    computeContents(node, 0, [&](const Position& position) {
        const Position& match = (*found)[static_cast<std::size_t>(position[1])];
        return Element::ofInteger(match[static_cast<std::size_t>(position[0])]);
    });
}

/// Input 0 as an operator with an optional axis sees it: without one, it is flattened.
struct Selection {
    std::optional<Shape> shape;
    std::size_t axis = 0;
};

Selection selectionOf(RuleContext& node)
{
    if (!node.hasAttribute("axis"))
        return {Shape{node.input(0).elementCount()}};
    const auto& shape = node.shape(0, 1);
    return {shape, shape ? node.axis(node.intAttribute("axis"), shape->size()) : 0};
}

void compress(RuleContext& node)
{
    node.shape(1, 0, 1);
    auto [shape, axis] = selectionOf(node);
    if (!shape)
        return;
    const auto chosen = nonZeroPositions(node, 1);
    Dim& size = (*shape)[axis];
    // The part of the condition that lies past the axis counts for nothing.
    Dim count = chosen ? Dim(0) : Dim::unknown();
    for (const Position& position : chosen.value_or(std::vector<Position>{}))
        count = count + min(max(size - (position.empty() ? 0 : position[0]), 0), 1);
    size = count.isKnown() ? count : node.dataDependent(0, axis);
    node.setShape(0, shape);
}

void unique(RuleContext& node)
{
    auto [shape, axis] = selectionOf(node);
    const Dim count = node.dataDependent(0, axis);
    node.setShape(1, Shape{count});
    node.setShape(2, Shape{shape ? (*shape)[axis] : Dim::unknown()});
    node.setShape(3, Shape{count});
    if (shape)
        (*shape)[axis] = count;
    node.setShape(0, shape);
}

void nonMaxSuppression(RuleContext& node)
{
    node.setShape(0, Shape{node.dataDependent(0, 0), 3});
    const auto [batch, boxes, coordinates] = node.dims<3>(0);
    const auto [scoreBatch, classes, scores] = node.dims<3>(1);
    node.require(equal(coordinates, 4), "the number of coordinates of a box");
    node.require(equal(batch, scoreBatch), "the batch size of the boxes", "that of the scores");
    node.require(equal(boxes, scores), "the number of boxes", "the number of scores for a class");
    node.intAttribute("center_point_box", {0, 1});
}

} // namespace

Family dataDependentFamily()
{
    return {
        "Sizes that depend on data",
        Purpose::Data,
        "",
        {
            {.name = "NonZero",
             .infer = nonZero,
             .note = "A scalar gives one row, as in ONNX Runtime; the specification says none."},
            {"Compress", compress, {.steps = steps::negativeAxes}},
            {"Unique", unique},
            {"NonMaxSuppression", nonMaxSuppression},
        }};
}

} // namespace fixpoint
