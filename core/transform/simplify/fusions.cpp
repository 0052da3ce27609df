#include "core/transform/simplify/patterns.h"

#include <numbers>

// The patterns that put one operator in place of the nodes that spell it out.

namespace fixpoint {
namespace {

/// Follows a value back through nodes that nothing else needs.
class Spelling {
public:
    explicit Spelling(const Rewriter& graph) : graph_(graph) {}

    /// An input of the value's producer, if that is this operator; or no id.
    ValueId inputOf(ValueId value, std::string_view opType, std::size_t input = 0) const
    {
        const NodeId id = graph_.producerIf(value, opType);
        return id ? graph_.node(id).input(input) : ValueId{};
    }

    /// `x`, where the value is `x` and this number under the operator.
    ValueId besides(ValueId value, std::string_view opType, double number) const
    {
        for (const std::size_t side : {1UZ, 0UZ}) {
            const ValueId other = inputOf(value, opType, 1 - side);
            const std::optional<double> found =
                other ? graph_.scalar(inputOf(value, opType, side),
                                      graph_.type(other).rank().value_or(0))
                      : std::nullopt;
            if (found && std::abs(*found - number) <= 1e-5 * std::abs(number) &&
                (side == 1 || graph_.traits(graph_.producer(value)).commutes))
                return other;
        }
        return {};
    }

    /// The same for the mean over the last axis.
    ValueId averaged(ValueId value) const
    {
        const NodeId id = graph_.producerIf(value, "ReduceMean");
        if (!id || graph_.attribute<std::int64_t>(id, "keepdims") != 1)
            return {};
        const Node& node = graph_.node(id);
        const auto axes = node.input(1) ? graph_.integers(node.input(1))
                                        : graph_.attribute<std::vector<std::int64_t>>(id, "axes");
        const auto last = static_cast<std::int64_t>(graph_.type(value).rank().value_or(0)) - 1;
        return axes && axes->size() == 1 && (axes->front() == -1 || axes->front() == last)
                   ? node.input(0)
                   : ValueId{};
    }

    struct Normalized {
        ValueId value;
        float epsilon = 0;
    };

    /// `x` of x / sqrt(mean(x^2) + epsilon), however the division is written.
    Normalized normalized(ValueId value) const
    {
        for (const std::size_t side : {0UZ, 1UZ}) {
            const bool divides = side == 0 && inputOf(value, "Div");
            const ValueId x = inputOf(value, divides ? "Div" : "Mul", side);
            const ValueId other = inputOf(value, divides ? "Div" : "Mul", 1 - side);
            ValueId root = divides ? other : inputOf(other, "Reciprocal");
            if (!root && graph_.scalar(inputOf(other, "Div"), 1) == 1.0)
                root = inputOf(other, "Div", 1);
            const ValueId sum = inputOf(root, "Sqrt");
            const std::optional<double> epsilon = graph_.scalar(inputOf(sum, "Add", 1), 1);
            const ValueId squares = averaged(inputOf(sum, "Add"));
            const bool isSquare = besides(squares, "Pow", 2) == x ||
                                  (inputOf(squares, "Mul") == x && inputOf(squares, "Mul", 1) == x);
            if (x && epsilon && isSquare)
                return {x, static_cast<float>(*epsilon)};
        }
        return {};
    }

    /// Whether it is a constant vector as long as the last axis of `value`.
    bool isByFeature(ValueId constant, ValueId value) const
    {
        const Shape shape = graph_.type(value).shape.value_or(Shape{});
        return constant && graph_.constant(constant) && !shape.empty() &&
               graph_.type(constant).shape == Shape{shape.back()};
    }

private:
    const Rewriter& graph_;
};

bool isSingleFloat(const Rewriter& graph, NodeId id)
{
    return graph.type(graph.node(id).output(0)).dtype == DType::Float32;
}

bool fuseNormalization(Rewriter& rewriter, NodeId id, bool isCentred)
{
    const Spelling spelling(rewriter);
    const Node node = rewriter.node(id);
    for (const std::size_t side : {0UZ, 1UZ}) {
        const auto [value, epsilon] = spelling.normalized(node.input(side));
        const ValueId whole = spelling.inputOf(value, "Sub");
        const bool centres = whole && spelling.averaged(spelling.inputOf(value, "Sub", 1)) == whole;
        if (rewriter.op(id)->opset >= (isCentred ? 17 : 23) && value && centres == isCentred &&
            isSingleFloat(rewriter, id) && spelling.isByFeature(node.input(1 - side), value)) {
            rewriter.replace(id, isCentred ? "LayerNormalization" : "RMSNormalization",
                             {isCentred ? whole : value, node.input(1 - side)},
                             {Attribute::of("epsilon", epsilon)});
            return true;
        }
    }
    return false;
}

bool fuseBiasOfNormalization(Rewriter& rewriter, NodeId id)
{
    for (const std::size_t side : {0UZ, 1UZ}) {
        const ValueId value = rewriter.node(id).input(side);
        const ValueId bias = rewriter.node(id).input(1 - side);
        const NodeId source = rewriter.producerIf(value, "LayerNormalization");
        if (!source || !rewriter.hasOneReader(value) ||
            !Spelling(rewriter).isByFeature(bias, value))
            continue;
        const Node layer = rewriter.node(source);
        if (!layer.input(2) && layer.outputs.size() == 1 &&
            rewriter.attribute<std::int64_t>(source, "axis") == -1) {
            rewriter.replace(id, layer.opType, {layer.input(0), layer.input(1), bias},
                             layer.attributes);
            return true;
        }
    }
    return false;
}

/// The three factors of 0.5 * x * (1 + erf(x / sqrt(2))) come in any order.
bool fuseGelu(Rewriter& rewriter, NodeId id)
{
    const Spelling spelling(rewriter);
    for (const std::size_t side : {0UZ, 1UZ}) {
        const ValueId inner = rewriter.node(id).input(side);
        std::array factors{rewriter.node(id).input(1 - side), spelling.inputOf(inner, "Mul"),
                           spelling.inputOf(inner, "Mul", 1)};
        std::ranges::sort(factors);
        for (bool hasMore = rewriter.op(id)->opset >= 20; hasMore;
             hasMore = std::ranges::next_permutation(factors).found) {
            const auto [half, x, sum] = factors;
            const ValueId scaled = spelling.inputOf(spelling.besides(sum, "Add", 1), "Erf");
            if (x && rewriter.scalar(half, 0) == 0.5 &&
                (spelling.besides(scaled, "Div", std::numbers::sqrt2) == x ||
                 spelling.besides(scaled, "Mul", 1 / std::numbers::sqrt2) == x)) {
                rewriter.replace(id, "Gelu", {x});
                return true;
            }
        }
    }
    return false;
}

/// Takes a constant factor off a value.
ValueId withoutFactor(const Rewriter& graph, ValueId value, double& scale)
{
    for (const std::string_view opType : {"Mul", "Div"}) {
        const NodeId id = graph.producerIf(value, opType);
        if (const std::optional<double> number =
                id ? graph.scalar(graph.node(id).input(1), 1) : std::nullopt) {
            scale *= opType == "Mul" ? *number : 1 / *number;
            return graph.node(id).input(0);
        }
    }
    return value;
}

/// The nodes then give zeros, and the operator fails. Only the queries are taken to be there.
bool mayHaveNoKeys(Dim queries, Dim keys)
{
    return keys.range().low < 1 && (keys - queries).range().low < 0;
}

bool fuseAttention(Rewriter& rewriter, NodeId id)
{
    const Spelling spelling(rewriter);
    const Node node = rewriter.node(id);
    const NodeId softmax = rewriter.producerIf(node.input(0), "Softmax");
    if (rewriter.op(id)->opset < 23 || !softmax || !rewriter.hasOneReader(node.input(0)) ||
        !isSingleFloat(rewriter, id) ||
        (rewriter.attribute<std::int64_t>(softmax, "axis") + 4) % 4 != 3)
        return false;
    const ValueId scores = rewriter.node(softmax).input(0);
    const ValueId mask = spelling.inputOf(scores, "Add", 1);
    double scale = 1;
    const ValueId product =
        withoutFactor(rewriter, mask ? spelling.inputOf(scores, "Add") : scores, scale);
    const ValueId queries = withoutFactor(rewriter, spelling.inputOf(product, "MatMul"), scale);
    const ValueId keys = withoutFactor(rewriter, spelling.inputOf(product, "MatMul", 1), scale);
    const auto shapeOf = [&](ValueId value) {
        return rewriter.type(value).shape.value_or(Shape{});
    };
    const Shape all = shapeOf(scores);
    // The operator broadcasts less than the nodes do.
    const auto hasSameHeads = [&](ValueId value) {
        const Shape shape = shapeOf(value);
        return shape.size() == 4 && shape[0] == all[0] && shape[1] == all[1];
    };
    if (all.size() != 4 || !std::ranges::all_of(all, &Dim::isKnown) || !(scale > 0) ||
        shapeOf(product) != all ||
        !std::ranges::all_of(std::array{queries, keys, node.input(1)}, hasSameHeads))
        return false;
    if (mayHaveNoKeys(all[2], all[3]))
        return false;
    if (const Shape shape = shapeOf(mask);
        mask && (shape.size() < 2 || shape.back() != all[3] || shape.end()[-2] != all[2]))
        return false;
    const ValueId turned = rewriter.add([&](Draft& draft) {
        return draft.addOperation(node.graph, "Transpose", {keys},
                                  {Attribute::of("perm", std::vector<std::int64_t>{0, 1, 3, 2})});
    });
    std::vector<ValueId> inputs{queries, turned, node.input(1)};
    if (mask)
        inputs.push_back(mask);
    rewriter.replace(id, "Attention", std::move(inputs),
                     {Attribute::of("scale", static_cast<float>(scale))});
    return true;
}

} // namespace

std::vector<Pattern> fusionPatterns()
{
    return {
        patternAt({"Mul"},
                  {"fuse layer normalization", "becomes a LayerNormalization, from opset 17",
                   std::bind_back(fuseNormalization, true)}),
        patternAt({"Add"}, {"fuse normalization bias",
                            "becomes the bias of the LayerNormalization before it",
                            fuseBiasOfNormalization}),
        patternAt({"Mul"}, {"fuse gelu", "becomes a Gelu, from opset 20", fuseGelu}),
        patternAt({"Mul"}, {"fuse rms normalization", "becomes an RMSNormalization, from opset 23",
                            std::bind_back(fuseNormalization, false)}),
        patternAt({"MatMul"},
                  {"fuse attention", "becomes an Attention, from opset 23", fuseAttention})};
}

} // namespace fixpoint
