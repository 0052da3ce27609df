#include "core/ops/families/tensor/sizes.h"

#include <numeric>

namespace fixpoint {

Dim lesserOf(RuleContext& node, Dim a, Dim b)
{
    if (const Dim exact = min(a, b); exact == a || exact == b)
        return exact;
    if (node.assume(atLeast(b, a)))
        return a;
    return node.assume(atLeast(a, b)) ? b : min(a, b);
}

Dim greaterOf(RuleContext& node, Dim a, Dim b)
{
    if (const Dim exact = max(a, b); exact == a || exact == b)
        return exact;
    if (node.assume(atLeast(a, b)))
        return a;
    return node.assume(atLeast(b, a)) ? b : max(a, b);
}

Dim oneIfAtLeast(RuleContext& node, Dim a, Dim b)
{
    if (node.assume(atLeast(a, b)))
        return 1;
    if (refutes(atLeast(a, b)) || node.assume(atLeast(b, a + 1)))
        return 0;
    return lesserOf(node, greaterOf(node, a - b + 1, 0), 1);
}

Dim oneIfEqual(RuleContext& node, Dim a, Dim b)
{
    if (refutes(equal(a, b)))
        return 0;
    return oneIfAtLeast(node, a, b) * oneIfAtLeast(node, b, a);
}

void keepShape(RuleContext& node)
{
    node.setShape(0, node.shape(0));
}

std::optional<Shape> unifyShapes(RuleContext& node, std::size_t first, std::size_t second,
                                 std::optional<std::size_t> freeAxis)
{
    std::optional<Shape> shape = node.shape(first);
    if (!shape)
        return node.shape(second);
    const Shape other = node.dims(second, shape->size());
    for (std::size_t axis = 0; axis < other.size(); ++axis) {
        if (axis != freeAxis)
            (*shape)[axis] = node.unify((*shape)[axis], other[axis], node.axisName(first, axis),
                                        node.axisName(second, axis));
    }
    return shape;
}

Element scalarIn(RuleContext& node, std::size_t input)
{
    node.shape(input, 0, 1);
    return node.single(input);
}

std::optional<std::vector<Dim>> listParameter(RuleContext& node, std::string_view attribute,
                                              std::size_t input)
{
    node.shape(input, 1, 1);
    if (node.hasInput(input))
        return node.integers(input);
    const auto numbers = node.intsAttribute(attribute).value_or(std::vector<std::int64_t>{});
    return std::vector<Dim>(numbers.begin(), numbers.end());
}

std::optional<Shape> sizesIn(RuleContext& node, std::size_t input)
{
    std::optional<Shape> sizes = node.integers(input);
    for (std::size_t entry = 0; sizes && entry < sizes->size(); ++entry) {
        if (!node.require(atLeast((*sizes)[entry], 0),
                          fmt::format("entry {} of {}", entry, node.inputName(input))))
            (*sizes)[entry] = Dim::unknown();
    }
    return sizes;
}

std::optional<Shape> sameRank(const std::optional<Shape>& shape)
{
    return shape ? std::optional(Shape(shape->size())) : std::nullopt;
}

std::vector<bool> markedAxes(RuleContext& node, std::span<const std::int64_t> axes,
                             std::size_t rank)
{
    std::vector<bool> isMarked(rank);
    for (const std::int64_t axis : axes)
        isMarked[node.axis(axis, rank, "an axis")] = true;
    return isMarked;
}

std::vector<std::int64_t> firstAxes(std::size_t count)
{
    std::vector<std::int64_t> axes(count);
    std::ranges::iota(axes, 0);
    return axes;
}

} // namespace fixpoint
