#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/element_math.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"

#include <algorithm>

namespace fixpoint {
namespace {

Shape dimsBetween(const Shape& shape, std::size_t first, std::size_t end = maxRank)
{
    return Shape(std::from_range,
                 std::span(shape).subspan(first, std::min(end, shape.size()) - first));
}

/// Requires that the indices in input 1 lie within an axis of input 0. With a stride, only every
/// such index from `first` on is for that axis.
void requireIndicesWithin(RuleContext& node, std::size_t axis, std::size_t first = 0,
                          std::size_t stride = 1)
{
    const auto& indices = node.input(1).contents;
    Dim needed = 0;
    Dim farthest;
    for (std::size_t entry = first; indices && entry < indices->size(); entry += stride) {
        const Dim index = (*indices)[entry].value;
        const Dim reach = index.range().high < 0 ? -index : index + 1;
        if (proves(atLeast(reach, needed), Sizes::NonEmpty)) {
            needed = reach;
            farthest = index;
        }
    }
    node.require(atLeast(node.input(0).shape.value()[axis], needed), node.axisName(0, axis),
                 fmt::format("the size that index {} needs", farthest));
}

/// The coordinate that an index names on an axis of input 0; outside it where that is unknown.
std::int64_t coordinateOf(const RuleContext& node, std::size_t axis, const Element& index)
{
    const Dim size = node.input(0).shape.value()[axis];
    return (index.value.range().high < 0 ? index.value + size : index.value).number().value_or(-1);
}

/// Picks elements of a vector that is a progression, such as the last of a range of positions.
void gatherFromProgression(RuleContext& node, const Progression& progression, Dim length)
{
    computeContents(node, 0, [&](const Position& position) {
        const Element index = elementAt(node.input(1), position);
        if (index.isNonNegative())
            return Element::ofInteger(progression.at(index.value));
        return index.value.range().high < 0
                   ? Element::ofInteger(progression.at(length + index.value))
                   : Element{};
    });
}

void gather(RuleContext& node)
{
    const auto& data = node.shape(0, 1);
    if (!data)
        return;
    const std::size_t axis = node.axis(node.intAttribute("axis"), data->size());
    const auto& indices = node.shape(1);
    if (!indices)
        return;
    Shape shape = dimsBetween(*data, 0, axis);
    shape.append_range(*indices);
    shape.append_range(dimsBetween(*data, axis + 1));
    node.setShape(0, shape);
    requireIndicesWithin(node, axis);
    if (const auto& progression = node.input(0).progression; progression && data->size() == 1) {
        gatherFromProgression(node, *progression, data->front());
        return;
    }
    computeContents(node, 0, [&](Position position) {
        const auto first = position.begin() + static_cast<std::ptrdiff_t>(axis);
        const auto end = first + std::ssize(*indices);
        const Element index = elementAt(node.input(1), Position(first, end));
        position.insert(position.erase(first, end), coordinateOf(node, axis, index));
        return elementAt(node.input(0), position);
    });
}

/// Checks indices that have one entry for each element, and gives the axis that they are for.
std::optional<std::size_t> elementAxis(RuleContext& node)
{
    const auto& data = node.shape(0, 1);
    if (!data)
        return std::nullopt;
    const std::size_t axis = node.axis(node.intAttribute("axis"), data->size());
    const Shape indices = node.dims(1, data->size());
    for (std::size_t other = 0; other < indices.size(); ++other) {
        if (other != axis)
            node.require(atLeast((*data)[other], indices[other]), node.axisName(0, other),
                         node.axisName(1, other));
    }
    requireIndicesWithin(node, axis);
    return axis;
}

void gatherElements(RuleContext& node)
{
    node.setShape(0, node.shape(1) ? node.shape(1) : sameRank(node.shape(0)));
    const auto axis = elementAxis(node);
    if (!axis)
        return;
    computeContents(node, 0, [&](Position position) {
        position[*axis] = coordinateOf(node, *axis, elementAt(node.input(1), position));
        return elementAt(node.input(0), position);
    });
}

/// The slices of input 0 that the index tuples along the last axis of input 1 name.
class TupleIndexing {
public:
    TupleIndexing(RuleContext& node, std::size_t batchRank) : node_(node), batchRank_(batchRank) {}

    /// The shape of all the slices together.
    std::optional<Shape> shape() const
    {
        const auto& data = node_.shape(0, batchRank_ + 1);
        const auto& indices = node_.shape(1, batchRank_ + 1);
        if (!data || !indices)
            return std::nullopt;
        for (std::size_t axis = 0; axis < batchRank_; ++axis)
            node_.require(stretchable((*data)[axis], (*indices)[axis]), node_.axisName(0, axis),
                          node_.axisName(1, axis));
        const auto room = static_cast<std::int64_t>(data->size() - batchRank_);
        const bool fits =
            node_.require(atLeast(room, indices->back()), "the number of axes that can be indexed",
                          "the last axis of " + node_.inputName(1));
        if (!fits || !indices->back().isNumber())
            return std::nullopt;
        const auto length = static_cast<std::size_t>(*indices->back().number());
        for (std::size_t entry = 0; entry < length; ++entry)
            requireIndicesWithin(node_, batchRank_ + entry, entry, length);
        Shape shape = dimsBetween(*indices, 0, indices->size() - 1);
        shape.append_range(dimsBetween(*data, batchRank_ + length));
        return shape;
    }

    /// Where a position in that shape lies in input 0.
    Position source(const Position& position) const
    {
        const Shape& indices = node_.input(1).shape.value();
        const auto inSlice = position.begin() + std::ssize(indices) - 1;
        Position tuple(position.begin(), inSlice);
        Position source(std::from_range, std::span(position).first(batchRank_));
        for (tuple.push_back(0); tuple.back() < indices.back().number(); ++tuple.back())
            source.push_back(coordinateOf(node_, source.size(), elementAt(node_.input(1), tuple)));
        source.insert(source.end(), inSlice, position.end());
        return source;
    }

private:
    RuleContext& node_;
    std::size_t batchRank_;
};

void gatherND(RuleContext& node)
{
    const TupleIndexing indexing(
        node, static_cast<std::size_t>(node.intAttributeOr("batch_dims", 0, {0, maxRank - 1})));
    node.setShape(0, indexing.shape());
    computeContents(node, 0, [&](const Position& position) {
        return elementAt(node.input(0), indexing.source(position));
    });
}

/// Writes the updates in input 2 over the contents of input 0.
void scatterContents(RuleContext& node, const std::function<Position(Position)>& targetOf)
{
    const Type& data = node.input(0);
    const Type& updates = node.input(2);
    const std::vector<Position> positions = positionsIn(updates.shape);
    if (node.hasFailed() || !data.contents || updates.elementCount() != std::ssize(positions))
        return;
    const std::string_view reduction =
        node.hasAttribute("reduction") ? node.stringAttribute("reduction").c_str() : "none";
    const BinaryMath combine = reduction == "add"   ? &ElementMath::add
                               : reduction == "mul" ? &ElementMath::multiply
                               : reduction == "min" ? &ElementMath::minimum
                               : reduction == "max" ? &ElementMath::maximum
                                                    : nullptr;
    const ElementMath math(node, data.dtype);
    Contents contents = *data.contents;
    for (const Position& position : positions) {
        const auto offset = offsetOf(data, targetOf(position));
        if (!offset)
            return;
        const Element update = elementAt(updates, position);
        contents[*offset] = combine ? (math.*combine)(contents[*offset], update) : update;
    }
    node.setContents(0, std::move(contents));
}

void scatterElements(RuleContext& node)
{
    keepShape(node);
    const auto axis = elementAxis(node);
    unifyShapes(node, 1, 2);
    if (!axis || node.input(2).rank() != node.input(0).rank())
        return;
    scatterContents(node, [&](Position position) {
        position[*axis] = coordinateOf(node, *axis, elementAt(node.input(1), position));
        return position;
    });
}

void scatterND(RuleContext& node)
{
    keepShape(node);
    const TupleIndexing indexing(node, 0);
    const auto slices = indexing.shape();
    if (!slices)
        return;
    const Shape updates = node.dims(2, slices->size());
    for (std::size_t axis = 0; axis < updates.size(); ++axis)
        node.require(equal(updates[axis], (*slices)[axis]), node.axisName(2, axis),
                     "that of the indexed slices " + toString(*slices));
    scatterContents(node, [&](const Position& position) { return indexing.source(position); });
}

void tensorScatter(RuleContext& node)
{
    keepShape(node);
    const auto& cache = node.shape(0, 2);
    if (!cache)
        return;
    const std::size_t axis = node.axis(node.intAttribute("axis"), cache->size());
    if (axis == 0)
        node.fail("axis names the batch axis, but must name a later one");
    node.setShape(0, unifyShapes(node, 0, 1, axis));
    node.require(atLeast((*cache)[axis], node.dims(1, cache->size())[axis]), node.axisName(0, axis),
                 node.axisName(1, axis));
    node.require(equal(node.dims(2, 1)[0], (*cache)[0]), "the length of " + node.inputName(2),
                 "the batch size");
}

void oneHot(RuleContext& node)
{
    const Dim depth =
        ElementMath(node, DType::Int64).converted(scalarIn(node, 1), node.input(1).dtype).value;
    const bool hasDepth = node.require(atLeast(depth, 1), node.inputName(1));
    node.require(equal(node.input(2).elementCount(), 2),
                 "the number of elements of " + node.inputName(2));
    std::optional<Shape> shape = node.shape(0);
    if (!shape)
        return;
    const std::size_t axis = node.axis(node.intAttribute("axis"), shape->size() + 1);
    shape->insert(shape->begin() + static_cast<std::ptrdiff_t>(axis),
                  hasDepth ? depth : Dim::unknown());
    node.setShape(0, shape);
}

} // namespace

Family indexingFamily()
{
    const std::vector<Choice> reductions{
        {"reduction", {"none", "add", "mul"}, 16, {"max", "min"}},
        {"reduction", {"none", "add", "mul", "max", "min"}, 18},
        {"reduction", {"none", "add", "mul", "max", "min", "mean"}, 29}};
    return {"Gathering and scattering",
            Purpose::Data,
            "",
            {
                {"Gather",
                 gather,
                 {.kinds = KindRules{.asking = Asking::IndexIntoShape,
                                     .placement = Placement::WithFirstInput},
                  .lookups = {{.indices = 1, .table = 0}},
                  .steps = steps::gather,
                  .floats = FloatRole::Passes}},
                {"GatherElements",
                 gatherElements,
                 {.lookups = {{.indices = 1, .table = 0}}, .floats = FloatRole::Passes}},
                {"GatherND",
                 gatherND,
                 {.lookups = {{.indices = 1, .table = 0}},
                  .steps = steps::indexTuples,
                  .floats = FloatRole::Passes}},
                {"Scatter", scatterElements, {.steps = steps::scatter}},
                {"ScatterElements",
                 scatterElements,
                 {.steps = steps::scatterElements, .floats = FloatRole::Passes},
                 reductions},
                {"ScatterND",
                 scatterND,
                 {.steps = steps::indexTuples, .floats = FloatRole::Passes},
                 reductions},
                {"TensorScatter", tensorScatter, {}, {{"mode", {"linear", "circular"}}}},
                {"OneHot", oneHot, {.kinds = liftsParameters}},
            }};
}

} // namespace fixpoint
