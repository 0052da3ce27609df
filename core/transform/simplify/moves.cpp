#include "core/dim/condition.h"
#include "core/transform/simplify/later_readers.h"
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

Numbers permOf(const LiveGraph& graph, NodeId id)
{
    const auto rank =
        static_cast<std::int64_t>(graph.type(graph.node(id).input(0)).rank().value_or(0));
    return graph.attribute(
        id, "perm",
        Numbers(std::from_range, std::views::iota(INT64_C(0), rank) | std::views::reverse));
}

Equation twoTransposes()
{
    return {.name = "merge transposes",
            .did = "takes over the Transpose before it",
            .find = "t = Transpose (x)  y = Transpose (t)",
            .guard = [](const Terms& terms) -> Objection {
                const std::size_t rank = permOf(terms.graph(), terms.producer("y")).size();
                if (rank == 0 || permOf(terms.graph(), terms.producer("t")).size() != rank)
                    return "the rank is not known";
                return std::nullopt;
            },
            .replace =
                [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                    const Numbers inner = permOf(rewriter, terms.producer("t"));
                    Numbers perm = permOf(rewriter, root);
                    for (std::int64_t& axis : perm)
                        axis = inner.at(static_cast<std::size_t>(axis));
                    rewriter.replace(root, "Transpose", {terms["x"]},
                                     {Attribute::of("perm", perm)});
                },
            .fit = Fit::Loose};
}

/// Also a Transpose that moves only axes of size 1.
bool keepsOrder(const LiveGraph& graph, NodeId id)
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

bool mergeReshapes(Rewriter& rewriter, NodeId id, bool prefersReshapes)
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
    const std::optional<Numbers> target = constantTarget(from.value(), to.value());
    const bool mustReshape = prefersReshapes && target;
    if (const auto added = extraOnes(from.value(), to.value()); added && !mustReshape)
        replaceWithAxes(rewriter, id, "Unsqueeze", source, *added);
    else if (const auto dropped = extraOnes(to.value(), from.value()); dropped && !mustReshape)
        replaceWithAxes(rewriter, id, "Squeeze", source, *dropped);
    else if (target)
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

Equation twoCasts()
{
    return {.name = "merge casts",
            .did = "skips a Cast that only widens",
            .find = "wide = Cast (x)  y = Cast (wide)",
            .guard = [](const Terms& terms) -> Objection {
                if (!holdsAllOf(terms.type("wide").dtype, terms.type("x").dtype))
                    return "the first Cast may change a number";
                if (terms.type("y").dtype == DType::String)
                    return "the text of a number depends on its type";
                return std::nullopt;
            },
            .replace = [](Rewriter& rewriter, NodeId root,
                          const Terms& terms) { rewriter.setInput(root, 0, terms["x"]); },
            .fit = Fit::Loose};
}

/// The starts, ends, axes and steps.
using Cut = std::array<Numbers, 4>;

std::optional<Cut> cutOf(const LiveGraph& graph, NodeId id)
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

void joinCuts(Rewriter& rewriter, NodeId root, const Terms& terms)
{
    Cut cut = cutOf(rewriter, terms.producer("part")).value();
    const Cut second = cutOf(rewriter, root).value();
    std::vector inputs{terms["x"]};
    std::vector<Attribute> attributes;
    for (const auto& [name, own, later] :
         std::views::zip(std::array{"starts", "ends", "axes", "steps"}, cut, second)) {
        own.append_range(later);
        if (rewriter.op(root)->opset >= 10)
            inputs.push_back(rewriter.addConstant(root, name, integerVector(own)));
        else if (attributes.size() < 3)
            attributes.push_back(Attribute::of(name, own));
    }
    rewriter.replace(root, "Slice", std::move(inputs), std::move(attributes));
}

Equation twoSlices()
{
    return {.name = "merge slices",
            .did = "takes over the Slice before it",
            .find = "part = Slice (x)  y = Slice (part)",
            .guard = [](const Terms& terms) -> Objection {
                const std::optional<Cut> first = cutOf(terms.graph(), terms.producer("part"));
                const std::optional<Cut> second = cutOf(terms.graph(), terms.producer("y"));
                if (!first || !second)
                    return "their bounds are not constant";
                if (std::ranges::find_first_of((*first)[2], (*second)[2]) != (*first)[2].end())
                    return "both cut one axis";
                return std::nullopt;
            },
            .replace = joinCuts,
            .fit = Fit::Loose};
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

struct Row {
    std::int64_t axis = 0;
    std::int64_t index = 0;
};

/// The row that the nodes take from "x", where that is all they do.
std::optional<Row> rowTaken(const Terms& terms)
{
    const LiveGraph& graph = terms.graph();
    Shape shape = terms.shape("x");
    if (shape.empty())
        return std::nullopt;
    const std::int64_t rank = std::ssize(shape);
    Row row;
    if (terms["sliced"]) {
        const std::optional<Cut> cut = cutOf(graph, terms.producer("sliced"));
        if (!cut || (*cut)[0].size() != 1)
            return std::nullopt;
        row = {(*cut)[2][0], (*cut)[0][0]};
    } else {
        const std::optional<double> index = graph.scalar(terms["index"], 0);
        if (!index)
            return std::nullopt;
        row = {(graph.attribute<std::int64_t>(terms.producer("gathered"), "axis") + rank) % rank,
               static_cast<std::int64_t>(*index)};
    }
    Dim& size = shape.at(static_cast<std::size_t>(row.axis));
    const std::int64_t length = std::exchange(size, 1).number().value_or(0);
    row.index += row.index < 0 ? length : 0;
    if (terms["sliced"]) {
        // A Slice clamps where a Gather fails.
        if (row.index >= length || terms.type("sliced").shape != shape)
            return std::nullopt;
        shape.erase(shape.begin() + row.axis);
    }
    return row.index >= 0 && terms.type("y").shape == shape ? std::optional(row) : std::nullopt;
}

Equation oneRow()
{
    return {
        .name = "pick one row",
        .did = "becomes one Gather, with the node before it",
        .find = R"(
        sliced = Slice (x)
        gathered = Gather (x, index)
        y = Squeeze (sliced)
        y = Unsqueeze (gathered))",
        .guard = [](const Terms& terms) -> Objection {
            if (!terms.graph().hasOneReader(terms["sliced"] ? terms["sliced"] : terms["gathered"]))
                return "other nodes read the row";
            if (!rowTaken(terms))
                return "they may do more than take one known row";
            return std::nullopt;
        },
        .replace =
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                const Row row = rowTaken(terms).value();
                Tensor indices = integerVector(std::array{row.index});
                indices.dims.resize(terms["sliced"] ? 0 : 1);
                rewriter.replace(root, "Gather",
                                 {terms["x"], rewriter.addConstant(root, "row", indices)},
                                 {Attribute::of("axis", row.axis)});
            },
        .fit = Fit::Loose};
}

ValueId sideTaken(const Terms& terms)
{
    return terms[allElementsAre(terms.type("condition"), 1) ? "onTrue" : "onFalse"];
}

Equation decidedWhere()
{
    return {.name = "drop decided where",
            .did = "always takes one side, and is removed",
            .find = "y = Where (condition, onTrue, onFalse)",
            .guard = [](const Terms& terms) -> Objection {
                if (allElementsAre(terms.type("condition"), 1) ==
                    allElementsAre(terms.type("condition"), 0))
                    return "its condition may be true or false";
                const std::optional<Shape>& shape = terms.graph().type(sideTaken(terms)).shape;
                if (!isKnownShape(shape) || shape != terms.type("y").shape)
                    return "it may broadcast the side that it takes";
                return guardBypass(terms, sideTaken(terms));
            },
            .replace = [](Rewriter& rewriter, NodeId root,
                          const Terms& terms) { rewriter.bypass(root, sideTaken(terms)); }};
}

/// Whether the node may tell -0.0 from 0.0, as a division does.
bool showsSignOfZero(const LiveGraph& graph, Use use)
{
    const Node& reader = graph.node(use.node);
    if (!graph.op(use.node) || hasBodies(reader.attributes))
        return true;
    if (reader.is("Pow"))
        return use.input == 0 && !(graph.scalar(reader.input(1)) >= 0.0);
    return reader.is("Reciprocal") || reader.is("BitCast") || (reader.is("Div") && use.input == 1);
}

/// For a known operator. A layer's sums start at 0.0.
bool handsOnSignOfZero(const LiveGraph& graph, Use use)
{
    const Operator& op = *graph.op(use.node);
    return op.purpose != Purpose::Layer && op.purpose != Purpose::Normalization &&
           op.traits.data != DataRole::Unread;
}

Equation neutralOperation()
{
    return {.name = "remove neutral operation",
            .did = "is x + 0, 1 * x or the like, and is removed",
            .find = "y = Add (x, zero)  y = Mul (x, one)  y = Pow (x, one)",
            .guard = [](const Terms& terms) -> Objection {
                if (terms.number("zero") != 0 && terms.number("one") != 1)
                    return "it has no neutral operand";
                if (!terms.type("y").rank() || terms.type("x").rank() != terms.type("y").rank())
                    return "the constant may add an axis";
                if (terms["zero"] && isFloat(terms.type("y").dtype) &&
                    mayShowLater(terms.graph(), terms["y"], showsSignOfZero, handsOnSignOfZero))
                    return "adding 0 turns -0 into 0, which a later node would show";
                return guardBypass(terms, terms["x"]);
            },
            .replace = [](Rewriter& rewriter, NodeId root,
                          const Terms& terms) { rewriter.bypass(root, terms["x"]); }};
}

} // namespace

Objection guardBypass(const Terms& terms, ValueId source)
{
    if (!terms.graph().canBypass(terms.producer("y"), source))
        return "its result is an output, which needs a node";
    return std::nullopt;
}

std::vector<Equation> moveEquations()
{
    return {neutralOperation(), twoTransposes(), twoCasts(), twoSlices(), oneRow(), decidedWhere()};
}

std::vector<Pattern> movePatterns(bool prefersReshapes)
{
    return {patternAt({}, {"merge reshapes", "takes over or undoes the change of shape before it",
                           [=](Rewriter& rewriter, NodeId id) {
                               return mergeReshapes(rewriter, id, prefersReshapes);
                           }}),
            patternAt({"Concat"},
                      {"merge concats", "takes over the Concats before it, and drops empty inputs",
                       mergeConcats})};
}

} // namespace fixpoint
