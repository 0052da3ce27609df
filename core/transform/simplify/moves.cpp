#include "core/dim/condition.h"
#include "core/transform/simplify/patterns.h"

#include <ranges>

// The patterns that merge or cancel nodes which only move or convert elements.

namespace fixpoint {
namespace {

using Numbers = std::vector<std::int64_t>;

bool isKnownShape(const std::optional<Shape>& shape)
{
    return shape && std::ranges::all_of(*shape, &Dim::isKnown);
}

Numbers permOf(const Rewriter& graph, NodeId id)
{
    const auto rank =
        static_cast<std::int64_t>(graph.type(graph.node(id).input(0)).rank().value_or(0));
    return graph.attribute(
        id, "perm",
        Numbers(std::from_range, std::views::iota(INT64_C(0), rank) | std::views::reverse));
}

bool mergeTransposes(Rewriter& rewriter, NodeId id)
{
    const NodeId first = rewriter.producerIf(rewriter.node(id).input(0), "Transpose");
    Numbers perm = permOf(rewriter, id);
    const Numbers inner = first ? permOf(rewriter, first) : Numbers{};
    if (perm.empty() || inner.size() != perm.size())
        return false;
    for (std::int64_t& axis : perm)
        axis = inner.at(static_cast<std::size_t>(axis));
    rewriter.replace(id, "Transpose", {rewriter.node(first).input(0)},
                     {Attribute::of("perm", perm)});
    return true;
}

/// Also a Transpose that moves only axes of size 1.
bool keepsOrder(const Rewriter& graph, NodeId id)
{
    if (!id || !graph.isSound(id) || hasReferences(graph.node(id).attributes))
        return false;
    const std::optional<Shape>& shape = graph.type(graph.node(id).input(0)).shape;
    if (!graph.node(id).is("Transpose") || !shape)
        return graph.traits(id).reshapes;
    Numbers perm = permOf(graph, id);
    std::erase_if(
        perm, [&](std::int64_t axis) { return shape->at(static_cast<std::size_t>(axis)) == 1; });
    return std::ranges::is_sorted(perm);
}

/// The axes of size 1 that `longer` has beyond `shorter`.
std::optional<Numbers> extraOnes(const Shape& shorter, const Shape& longer)
{
    Numbers axes;
    std::size_t next = 0;
    for (const auto [axis, size] : std::views::enumerate(longer)) {
        if (next < shorter.size() && shorter[next] == size)
            ++next;
        else if (size == 1)
            axes.push_back(axis);
        else
            return std::nullopt;
    }
    return next == shorter.size() ? std::optional(axes) : std::nullopt;
}

void replaceWithAxes(Rewriter& rewriter, NodeId id, std::string_view opType, ValueId source,
                     const Numbers& axes)
{
    if (rewriter.op(id)->opset < 13)
        rewriter.replace(id, opType, {source}, {Attribute::of("axes", axes)});
    else
        rewriter.replace(id, opType,
                         {source, rewriter.addConstant(id, "axes", integerVector(axes))});
}

bool mergeReshapes(Rewriter& rewriter, NodeId id)
{
    const ValueId middle = rewriter.node(id).input(0);
    if (!middle || !keepsOrder(rewriter, id) || !keepsOrder(rewriter, rewriter.producer(middle)) ||
        !canonicalDomain(rewriter.node(id).domain).empty() || rewriter.op(id)->opset < 5)
        return false;
    const ValueId source = rewriter.node(rewriter.producer(middle)).input(0);
    const std::optional<Shape> from = rewriter.type(source).shape;
    const std::optional<Shape> to = rewriter.type(rewriter.node(id).output(0)).shape;
    if (!isKnownShape(from) || !isKnownShape(to))
        return false;
    if (from == to)
        return rewriter.bypass(id, source);
    if (const auto added = extraOnes(from.value(), to.value()))
        replaceWithAxes(rewriter, id, "Unsqueeze", source, *added);
    else if (const auto dropped = extraOnes(to.value(), from.value()))
        replaceWithAxes(rewriter, id, "Squeeze", source, *dropped);
    else if (const auto target = constantTarget(from.value(), to.value()))
        rewriter.replace(id, "Reshape",
                         {source, rewriter.addConstant(id, "shape", integerVector(*target))});
    else
        return false;
    return true;
}

bool holdsAllOf(DType wide, DType narrow)
{
    if (narrow == DType::Bool)
        return (isInteger(wide) || isFloat(wide)) && bitWidth(wide) >= 8 &&
               (isInteger(wide) || bitWidth(wide) >= 16);
    if (isFloat(narrow))
        return isFloat(wide) && bitWidth(narrow) >= 16 && bitWidth(wide) > bitWidth(narrow);
    return isInteger(narrow) && (wide == DType::Int64 || wide == DType::Int32) &&
           bitWidth(narrow) >= 8 && bitWidth(wide) > bitWidth(narrow);
}

bool mergeCasts(Rewriter& rewriter, NodeId id)
{
    const ValueId middle = rewriter.node(id).input(0);
    const NodeId first = rewriter.producerIf(middle, "Cast");
    const ValueId source = first ? rewriter.node(first).input(0) : ValueId{};
    if (!source || !holdsAllOf(rewriter.type(middle).dtype, rewriter.type(source).dtype) ||
        rewriter.type(rewriter.node(id).output(0)).dtype == DType::String)
        return false;
    rewriter.setInput(id, 0, source);
    return true;
}

/// The starts, ends, axes and steps.
using Cut = std::array<Numbers, 4>;

std::optional<Cut> cutOf(const Rewriter& graph, NodeId id)
{
    const Node& node = graph.node(id);
    const std::optional<std::size_t> rank = graph.type(node.input(0)).rank();
    Cut cut{graph.attribute<Numbers>(id, "starts"), graph.attribute<Numbers>(id, "ends"),
            graph.attribute<Numbers>(id, "axes")};
    for (std::size_t input = 1; input < node.inputs.size(); ++input) {
        const auto numbers = node.inputs[input] ? graph.integers(node.inputs[input]) : Numbers{};
        if (!numbers)
            return std::nullopt;
        cut.at(input - 1) = *numbers;
    }
    auto& [starts, ends, axes, steps] = cut;
    if (axes.empty())
        axes.assign_range(std::views::iota(INT64_C(0), std::ssize(starts)));
    steps.resize(starts.size(), 1);
    for (std::int64_t& axis : axes)
        axis += axis < 0 ? static_cast<std::int64_t>(rank.value_or(0)) : 0;
    return rank ? std::optional(cut) : std::nullopt;
}

bool mergeSlices(Rewriter& rewriter, NodeId id)
{
    const NodeId first = rewriter.producerIf(rewriter.node(id).input(0), "Slice");
    std::optional<Cut> cut = first ? cutOf(rewriter, first) : std::nullopt;
    const std::optional<Cut> second = cut ? cutOf(rewriter, id) : std::nullopt;
    if (!cut || !second || std::ranges::find_first_of((*cut)[2], (*second)[2]) != (*cut)[2].end())
        return false;
    std::vector<ValueId> inputs{rewriter.node(first).input(0)};
    std::vector<Attribute> attributes;
    for (const auto& [name, own, later] :
         std::views::zip(std::array{"starts", "ends", "axes", "steps"}, *cut, *second)) {
        own.append_range(later);
        if (rewriter.op(id)->opset >= 10)
            inputs.push_back(rewriter.addConstant(id, name, integerVector(own)));
        else if (attributes.size() < 3)
            attributes.push_back(Attribute::of(name, own));
    }
    rewriter.replace(id, "Slice", std::move(inputs), std::move(attributes));
    return true;
}

bool mergeConcats(Rewriter& rewriter, NodeId id)
{
    // Past this, merging a long chain link by link would take quadratic time.
    constexpr std::size_t mostInputs = 256;
    const Node node = rewriter.node(id);
    const auto rank = static_cast<std::int64_t>(rewriter.type(node.output(0)).rank().value_or(0));
    const auto axisOf = [&](NodeId concat) {
        return (rewriter.attribute<std::int64_t>(concat, "axis", 1) + rank) % rank;
    };
    if (rank == 0 || node.inputs.size() > mostInputs)
        return false;
    std::vector<ValueId> inputs;
    for (const ValueId input : node.inputs) {
        const NodeId inner = rewriter.producerIf(input, "Concat");
        const std::optional<Shape>& shape = rewriter.type(input).shape;
        if (inner && rewriter.hasOneReader(input) && axisOf(inner) == axisOf(id) &&
            rewriter.node(inner).inputs.size() < mostInputs)
            inputs.append_range(rewriter.node(inner).inputs);
        else if (!shape || shape->at(static_cast<std::size_t>(axisOf(id))) != 0)
            inputs.push_back(input);
    }
    if (inputs == node.inputs || inputs.empty())
        return false;
    rewriter.replace(id, "Concat", std::move(inputs), node.attributes);
    return true;
}

/// A Gather of one row with an Unsqueeze, or a Slice of one row with a Squeeze, is one Gather.
bool mergeIntoGather(Rewriter& rewriter, NodeId id)
{
    const ValueId middle = rewriter.node(id).input(0);
    const bool squeezes = rewriter.node(id).is("Squeeze");
    const NodeId first = rewriter.producerIf(middle, squeezes ? "Slice" : "Gather");
    if (!first || !rewriter.hasOneReader(middle))
        return false;
    const Node picking = rewriter.node(first);
    const std::optional<Shape> whole = rewriter.type(picking.input(0)).shape;
    const std::optional<Cut> cut = squeezes ? cutOf(rewriter, first) : std::nullopt;
    const std::optional<double> index =
        squeezes ? std::nullopt : rewriter.scalar(picking.input(1), 0);
    if (!isKnownShape(whole) || (!index && (!cut || (*cut)[0].size() != 1)))
        return false;
    Shape shape = whole.value();
    const std::int64_t axis =
        cut ? (*cut)[2][0]
            : (rewriter.attribute<std::int64_t>(first, "axis") + std::ssize(shape)) %
                  std::ssize(shape);
    std::int64_t row = cut ? (*cut)[0][0] : static_cast<std::int64_t>(index.value_or(0));
    const std::int64_t length = shape.at(static_cast<std::size_t>(axis)).number().value_or(0);
    row += row < 0 ? length : 0;
    // A Slice clamps where a Gather fails.
    if (row < 0 || (squeezes && row >= length))
        return false;
    shape[static_cast<std::size_t>(axis)] = 1;
    if (squeezes && rewriter.type(middle).shape != shape)
        return false;
    if (squeezes)
        shape.erase(shape.begin() + axis);
    if (rewriter.type(rewriter.node(id).output(0)).shape != shape)
        return false;
    Tensor indices = integerVector(std::array{row});
    indices.dims.resize(squeezes ? 0 : 1);
    rewriter.replace(id, "Gather", {picking.input(0), rewriter.addConstant(id, "row", indices)},
                     {Attribute::of("axis", axis)});
    return true;
}

bool dropDecidedWhere(Rewriter& rewriter, NodeId id)
{
    const Node& node = rewriter.node(id);
    const bool isTrue = allElementsAre(rewriter.type(node.input(0)), 1);
    const ValueId taken = node.input(isTrue ? 1 : 2);
    return isTrue != allElementsAre(rewriter.type(node.input(0)), 0) &&
           isKnownShape(rewriter.type(taken).shape) &&
           rewriter.type(taken).shape == rewriter.type(node.output(0)).shape &&
           rewriter.bypass(id, taken);
}

} // namespace

std::vector<Pattern> movePatterns()
{
    return {
        patternAt({"Transpose"},
                  {"merge transposes", "takes over the Transpose before it", mergeTransposes}),
        patternAt({}, {"merge reshapes", "takes over or undoes the change of shape before it",
                       mergeReshapes}),
        patternAt({"Cast"}, {"merge casts", "skips a Cast that only widens", mergeCasts}),
        patternAt({"Slice"}, {"merge slices", "takes over the Slice before it", mergeSlices}),
        patternAt({"Concat"},
                  {"merge concats", "takes over the Concats before it, and drops empty inputs",
                   mergeConcats}),
        patternAt({"Squeeze", "Unsqueeze"},
                  {"pick one row", "becomes one Gather, with the node before it", mergeIntoGather}),
        patternAt({"Where"}, {"drop decided where", "always takes one side, and is removed",
                              dropDecidedWhere})};
}

} // namespace fixpoint
