#include "core/transform/simplify/patterns.h"

#include <numbers>

// The equations of normalisations and activations that exporters spell out.

namespace fixpoint {
namespace {

const std::string centred = R"(
    mean = ReduceMean <axes = @meanAxes> (x)
    mean = ReduceMean (x, meanAxes)
    d = Sub (x, mean))";

const std::string normalised = R"(
    two = Constant <value_float = @two> ()
    squares = Pow (d, two)
    squares = Mul (d, d)
    variance = ReduceMean <axes = @varianceAxes> (squares)
    variance = ReduceMean (squares, varianceAxes)
    epsilon = Constant <value_float = @epsilon> ()
    padded = Add (variance, epsilon)
    root = Sqrt (padded)
    one = Constant <value_float = @one> ()
    inverse = Reciprocal (root)
    inverse = Div (one, root)
    normal = Div (d, root)
    normal = Mul (d, inverse)
    scale = Constant <value = @scale> ()
    y = Mul (normal, scale))";

/// True where the match has no such mean.
bool averagesLastAxis(const Terms& terms, std::string_view mean)
{
    if (!terms[mean])
        return true;
    const LiveGraph& graph = terms.graph();
    const NodeId id = terms.producer(mean);
    const ValueId input = graph.node(id).input(1);
    const auto axes =
        input ? graph.integers(input) : graph.attribute<std::vector<std::int64_t>>(id, "axes");
    return axes && axes->size() == 1 && terms.isLastAxis(axes->front(), mean);
}

bool isByFeature(const Terms& terms, std::string_view vector, std::string_view value)
{
    const Shape shape = terms.type(value).shape.value_or(Shape{});
    return !shape.empty() && terms.type(vector).shape == Shape{shape.back()};
}

Objection guardNormalization(const Terms& terms)
{
    if (!terms.is("two", 2) || !terms.is("one", 1))
        return "it does not divide by the root of the mean square";
    if (!averagesLastAxis(terms, "mean") || !averagesLastAxis(terms, "variance"))
        return "its means are not over the last axis alone";
    if (!isByFeature(terms, "scale", "d"))
        return "its scale is no vector as long as the last axis";
    return guardRounding(terms);
}

Attribute epsilonOf(const Terms& terms)
{
    return Attribute::of("epsilon", static_cast<float>(terms.number("epsilon").value()));
}

Equation layerNormalization()
{
    return {"fuse layer normalization",
            "becomes a LayerNormalization, from opset 17",
            centred + normalised,
            guardNormalization,
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                rewriter.replace(root, "LayerNormalization", {terms["x"], terms["scale"]},
                                 {epsilonOf(terms)});
            },
            17,
            Fit::Exact,
            "LayerNormalization"};
}

Equation rmsNormalization()
{
    return {"fuse rms normalization",
            "becomes an RMSNormalization, from opset 23",
            normalised,
            guardNormalization,
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                rewriter.replace(root, "RMSNormalization", {terms["d"], terms["scale"]},
                                 {epsilonOf(terms)});
            },
            23,
            Fit::Exact,
            "RMSNormalization"};
}

Equation biasOfNormalization()
{
    return {"fuse normalization bias", "becomes the bias of the LayerNormalization before it", R"(
        normal = LayerNormalization <epsilon = @epsilon> (x, scale)
        bias = Constant <value = @bias> ()
        y = Add (normal, bias))",
            [](const Terms& terms) -> Objection {
                if (!isByFeature(terms, "bias", "normal"))
                    return "the bias is no vector as long as the last axis";
                const LiveGraph& graph = terms.graph();
                if (!graph.hasOneReader(terms["normal"]) ||
                    graph.node(terms.producer("normal")).outputs.size() > 1)
                    return "other nodes read the normalisation without the bias";
                return std::nullopt;
            },
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                rewriter.replace(root, "LayerNormalization",
                                 {terms["x"], terms["scale"], terms["bias"]},
                                 rewriter.node(terms.producer("normal")).attributes);
            }};
}

Equation gelu()
{
    return {"fuse gelu",
            "becomes a Gelu, from opset 20",
            R"(
        root = Constant <value_float = @root> ()
        inverseRoot = Constant <value_float = @inverseRoot> ()
        scaled = Div (x, root)
        scaled = Mul (x, inverseRoot)
        error = Erf (scaled)
        one = Constant <value_float = @one> ()
        sum = Add (error, one)
        half = Constant <value_float = @half> ()
        withoutHalf = Mul (x, sum)
        withoutSum = Mul (x, half)
        withoutX = Mul (sum, half)
        y = Mul (withoutHalf, half)
        y = Mul (withoutSum, sum)
        y = Mul (withoutX, x))",
            [](const Terms& terms) -> Objection {
                if (!terms.is("root", std::numbers::sqrt2) || !terms.is("one", 1) ||
                    !terms.is("inverseRoot", 1 / std::numbers::sqrt2) || !terms.is("half", 0.5))
                    return "its constants are not those of Gelu";
                if (!terms.type("x").rank() || terms.type("x").rank() != terms.type("y").rank())
                    return "a constant may add an axis";
                return std::nullopt;
            },
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                rewriter.replace(root, "Gelu", {terms["x"]});
            },
            20,
            Fit::Exact,
            "Gelu"};
}

} // namespace

Objection guardRounding(const Terms& terms)
{
    if (terms.type("y").dtype != DType::Float32)
        return "the operator would round otherwise than these nodes, which are not float32";
    return std::nullopt;
}

std::vector<Equation> fusionEquations()
{
    return {layerNormalization(), biasOfNormalization(), gelu(), rmsNormalization()};
}

} // namespace fixpoint
