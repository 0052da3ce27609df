#include "core/ops/broadcasting.h"

namespace fixpoint {
namespace {

Dim broadcastDims(RuleContext& node, Dim a, Dim b)
{
    const Dim exact = broadcast(a, b);
    if (!exact.isKnown() || exact == a || exact == b)
        return exact;
    // Of sizes that are not empty, the greater one wins.
    for (const auto& [greater, lesser] : {std::pair(a, b), std::pair(b, a)}) {
        if (proves(atLeast(lesser, 1), Sizes::NonEmpty) && node.assume(atLeast(greater, lesser)) &&
            node.assume(atLeast(lesser, 1)))
            return greater;
    }
    // That also sheds the clamp of a size like max(T - P, 0), which must then not be empty.
    const Dim greater = max(a, b);
    if (greater == a || greater == b || greater.weight() >= exact.weight())
        return exact;
    for (const auto& [filled, clamped] : {std::pair(a, b), std::pair(b, a)}) {
        if (node.assume(atLeast(filled, 1)) &&
            node.require(atLeast(clamped, 1), fmt::format("the size that meets {}", filled)))
            return greater;
    }
    return exact;
}

/// A bound on sizes that follows from one axis, counted from the back.
struct AxisBound {
    std::size_t back = 0;
    Condition condition;
};

/// Where a mask is cut from a table, its columns fit only if the table is large enough. That also
/// settles how many rows it has.
std::optional<AxisBound> simplestBound(const Shape& a, const Shape& b)
{
    const auto weightOf = [](const Condition& each) { return (each.left - each.right).weight(); };
    std::optional<AxisBound> simplest;
    for (std::size_t back = std::min(a.size(), b.size()); back > 0; --back) {
        const Dim left = a[a.size() - back];
        const Dim right = b[b.size() - back];
        if (left == right || !left.formula() || !right.formula())
            continue;
        const Condition condition = normalized(broadcastable(left, right));
        if (condition.relation == Condition::Relation::AtLeast &&
            (!simplest || weightOf(condition) < weightOf(simplest->condition)))
            simplest = {back, condition};
    }
    return simplest;
}

std::string describeAxis(std::size_t axis, std::string_view name, const Shape& shape)
{
    return fmt::format("axis {} of {} {}", axis, name, toString(shape));
}

} // namespace

Shape broadcastShapes(RuleContext& node, const Shape& a, const Shape& b, std::string_view aName,
                      std::string_view bName)
{
    Shape result = a.size() >= b.size() ? a : b;
    const std::optional<AxisBound> bound = simplestBound(a, b);
    for (std::size_t back = std::min(a.size(), b.size()); back > 0; --back) {
        Dim left = a[a.size() - back];
        Dim right = b[b.size() - back];
        if (bound && bound->back != back && left != right) {
            left = simplifiedUnder(bound->condition, left);
            right = simplifiedUnder(bound->condition, right);
        }
        const bool fits =
            left == right || left == 1 || right == 1 ||
            node.require(broadcastable(left, right), describeAxis(a.size() - back, aName, a),
                         describeAxis(b.size() - back, bName, b));
        result[result.size() - back] = fits ? broadcastDims(node, left, right) : Dim::unknown();
    }
    return result;
}

std::optional<Shape> broadcastInputs(RuleContext& node)
{
    Shape result;
    bool allRanksKnown = true;
    for (std::size_t input = 0; input < node.inputCount(); ++input) {
        const std::optional<Shape>& shape = node.shape(input);
        allRanksKnown = allRanksKnown && shape;
        if (shape)
            result = broadcastShapes(node, result, *shape,
                                     input == 1 ? node.inputName(0) : "the inputs before it",
                                     node.inputName(input));
    }
    return allRanksKnown ? std::optional(result) : std::nullopt;
}

void requireStretchesTo(RuleContext& node, std::size_t input, const Shape& target,
                        std::string_view targetName)
{
    const std::optional<Shape>& shape = node.shape(input, 0, target.size());
    for (std::size_t axis = 0; shape && axis < shape->size(); ++axis) {
        const std::size_t targetAxis = target.size() - shape->size() + axis;
        node.require(stretchable((*shape)[axis], target[targetAxis]),
                     describeAxis(axis, node.inputName(input), *shape),
                     describeAxis(targetAxis, targetName, target));
    }
}

} // namespace fixpoint
