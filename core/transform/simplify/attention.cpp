#include "core/tensor/tensor_data.h"
#include "core/transform/simplify/patterns.h"

// The equations of attention, as PyTorch's exporters write it.

namespace fixpoint {
namespace {

constexpr int opsetOfAttention = 23;

using Integers = std::vector<std::int64_t>;

Attribute swapOfLastAxes()
{
    return Attribute::of("perm", Integers{0, 1, 3, 2});
}

ValueId addNode(Rewriter& rewriter, NodeId beside, std::string_view opType, ValueId input,
                const std::vector<Attribute>& attributes = {})
{
    return rewriter.add([&](Draft& draft) {
        return draft.addOperation(rewriter.node(beside).graph, opType, {input}, attributes);
    });
}

Equation transposeOfFoldedHeads()
{
    return {"unfold transpose", "becomes one Transpose, with the two nodes before it", R"(
        folded = Reshape <allowzero = @first> (x, three)
        turned = Transpose <perm = [0, 2, 1]> (folded)
        y = Reshape <allowzero = @second> (turned, four))",
            [](const Terms& terms) -> Objection {
                const Shape x = terms.shape("x");
                if (x.size() != 4 || terms.shape("folded") != Shape{x[0] * x[1], x[2], x[3]} ||
                    terms.shape("y") != Shape{x[0], x[1], x[3], x[2]})
                    return "its Reshapes may do more than join and part the first two axes";
                return std::nullopt;
            },
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                rewriter.replace(root, "Transpose", {terms["x"]}, {swapOfLastAxes()});
            }};
}

double scaleOf(const Terms& terms)
{
    const auto factor = [&](std::string_view name) { return terms.number(name).value_or(1); };
    return factor("queryFactor") * factor("keyFactor") * factor("factor") / factor("divisor");
}

/// The shapes of a match that runs, and so has as many keys as values. An export may call their
/// count "total" here and "past + sequence" there.
class RunningShapes {
public:
    RunningShapes(const Terms& terms, Dim keys, Dim values)
        : terms_(terms), keys_(keys), values_(values)
    {
    }

    Shape of(std::string_view name) const
    {
        Shape shape = terms_.shape(name);
        for (Dim& dim : shape)
            dim = substitute(dim, [&](const Symbol& symbol) {
                return Dim(symbol) == keys_ ? std::optional(values_) : std::nullopt;
            });
        return shape;
    }

private:
    const Terms& terms_;
    Dim keys_;
    Dim values_;
};

/// The nodes then give zeros, and the operator fails. Only the queries are taken to be there.
bool mayHaveNoKeys(Dim queries, Dim keys)
{
    return keys.range().low < 1 && (keys - queries).range().low < 0;
}

Objection guardAttention(const Terms& terms)
{
    const LiveGraph& graph = terms.graph();
    if (terms.shape("weights").size() != 4 || terms.shape("v").size() != 4)
        return "its scores are not known to have a batch, heads, queries and keys";
    const RunningShapes shapes(terms, terms.shape("weights")[3], terms.shape("v")[2]);
    const Shape all = shapes.of("weights");
    if (!terms.isLastAxis(graph.attribute<std::int64_t>(terms.producer("weights"), "axis"),
                          "weights"))
        return "its Softmax is not over the keys";
    if (Objection objection = guardRounding(terms))
        return objection;
    if (!graph.hasOneReader(terms["guarded"]))
        return "other nodes read its weights";
    if (!terms.is("zero", 0) || !std::isfinite(scaleOf(terms)) || scaleOf(terms) <= 0)
        return "its constants are not those of attention";
    // The operator broadcasts less than the nodes do.
    for (const std::string_view name : {"q", "k", "v"}) {
        const Shape shape = shapes.of(name);
        if (shape.size() != 4 || shape[0] != all[0] || shape[1] != all[1])
            return "its queries, keys and values may differ in their batch or heads";
    }
    const Shape mask = shapes.of("mask");
    if (shapes.of("product") != all ||
        (terms["mask"] && (mask.size() < 2 || mask.back() != all[3] || mask.end()[-2] != all[2])))
        return "its mask may not have a row for each query and a column for each key";
    if (mayHaveNoKeys(all[2], all[3]))
        return "it may have no keys";
    return std::nullopt;
}

/// ONNX Runtime 1.26 gives NaN for a query whose mask is all -inf, so the guard against that stays.
void replaceByGuardedAttention(Rewriter& rewriter, NodeId root, const std::vector<ValueId>& inputs,
                               float scale)
{
    const Node old = rewriter.node(root);
    rewriter.replace(root, [&](Draft& draft) {
        const auto number = [&](const char* name, double real) {
            return draft.addConstant(old.graph, name,
                                     tensorOfReals(DType::Float32, {}, std::array{real}));
        };
        const ValueId mixed =
            draft.addOperation(old.graph, "Attention", inputs, {Attribute::of("scale", scale)});
        draft.node(NodeId{draft.model().nodes.size() - 1}).name = old.name;
        const ValueId lastAxis = draft.addConstant(old.graph, "axes", integerVector(Integers{-1}));
        const ValueId best = draft.addOperation(old.graph, "ReduceMax", {inputs.back(), lastAxis});
        const ValueId seesNothing =
            draft.addOperation(old.graph, "Equal", {best, number("hidden", -HUGE_VAL)});
        draft.addOperation(old.graph, "Where", {seesNothing, number("zero", 0), mixed}, {},
                           old.output(0));
    });
}

Equation attention()
{
    return {"fuse attention",
            "becomes an Attention, from opset 23",
            R"(
        queryFactor = Constant <value_float = @queryFactor> ()
        queries = Mul (q, queryFactor)
        queries = Identity (q)
        k = Transpose <perm = [0, 1, 3, 2]> (upright)
        k = Identity (turned)
        keyFactor = Constant <value_float = @keyFactor> ()
        keys = Mul (k, keyFactor)
        keys = Identity (k)
        product = MatMul (queries, keys)
        factor = Constant <value_float = @factor> ()
        divisor = Constant <value_float = @divisor> ()
        scores = Mul (product, factor)
        scores = Div (product, divisor)
        scores = Identity (product)
        masked = Add (scores, mask)
        masked = Identity (scores)
        weights = Softmax <axis = @axis> (masked)
        nans = IsNaN (weights)
        zero = Constant <value_float = @zero> ()
        guarded = Where (nans, zero, weights)
        guarded = Identity (weights)
        y = MatMul (guarded, v))",
            guardAttention,
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                const auto scale = static_cast<float>(scaleOf(terms));
                const ValueId keys =
                    terms["upright"]
                        ? terms["upright"]
                        : addNode(rewriter, root, "Transpose", terms["turned"], {swapOfLastAxes()});
                std::vector inputs{terms["q"], keys, terms["v"]};
                if (terms["mask"])
                    inputs.push_back(terms["mask"]);
                if (terms["mask"] && terms["nans"])
                    replaceByGuardedAttention(rewriter, root, inputs, scale);
                else
                    rewriter.replace(root, "Attention", std::move(inputs),
                                     {Attribute::of("scale", scale)});
            },
            opsetOfAttention};
}

/// Whether each head of "k" stands several times in a row in "kAll"; likewise for "v".
bool repeatsHeads(const RunningShapes& shapes, const std::string& name)
{
    const Shape few = shapes.of(name);
    const Shape wide = shapes.of(name + "Wide");
    return few.size() == 4 && wide.size() == 5 &&
           shapes.of(name + "Spread") == Shape{few[0], few[1], 1, few[2], few[3]} &&
           wide == Shape{few[0], few[1], wide[2], few[2], few[3]} &&
           shapes.of(name + "All") == Shape{few[0], few[1] * wide[2], few[2], few[3]};
}

Objection guardGroupedHeads(const Terms& terms)
{
    if (terms.shape("kAll").size() != 4 || terms.shape("vAll").size() != 4)
        return "the shapes of its keys and values are not known";
    const RunningShapes shapes(terms, terms.shape("kAll")[2], terms.shape("vAll")[2]);
    if (!repeatsHeads(shapes, "k") || !repeatsHeads(shapes, "v") ||
        shapes.of("k")[1] != shapes.of("v")[1])
        return "its keys and values may not be the same repeats of each head";
    if (terms.graph().node(terms.producer("y")).outputs.size() > 1)
        return "it gives its keys or scores";
    return std::nullopt;
}

Equation groupedHeads()
{
    return {"group heads", "reads its keys and values before their heads are repeated", R"(
        kSpread = Unsqueeze (k, kAxes)
        kWide = Expand (kSpread, kShape)
        kAll = Reshape <allowzero = @k> (kWide, kTarget)
        vSpread = Unsqueeze (v, vAxes)
        vWide = Expand (vSpread, vShape)
        vAll = Reshape <allowzero = @v> (vWide, vTarget)
        y = Attention <scale = @scale, is_causal = @causal> (q, kAll, vAll, mask)
        y = Attention <scale = @scale, is_causal = @causal> (q, kAll, vAll))",
            guardGroupedHeads, [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                rewriter.setInput(root, 1, terms["k"]);
                rewriter.setInput(root, 2, terms["v"]);
            }};
}

/// Whether a Slice takes one half of the last axis of `x`.
bool takesHalf(const Terms& terms, std::string_view half, bool isSecond)
{
    const LiveGraph& graph = terms.graph();
    const Node& slice = graph.node(terms.producer(half));
    const Shape x = terms.shape("x");
    const Shape part = terms.shape(half);
    const std::int64_t length = x.back().number().value_or(0) / 2;
    const auto axes = graph.integers(slice.input(3));
    return part == Shape{x[0], x[1], x[2], length} && axes && axes->size() == 1 &&
           terms.isLastAxis(axes->front(), "x") &&
           graph.integers(slice.input(1)) == Integers{isSecond ? length : 0} &&
           (!slice.input(4) || graph.integers(slice.input(4)) == Integers{1});
}

Objection guardRotaryEmbedding(const Terms& terms)
{
    const Shape x = terms.shape("x");
    if (x.size() != 4 || terms.shape("y") != x || terms.shape("rotated") != x)
        return "its input is not known to have a batch, heads, positions and features";
    if (!takesHalf(terms, "first", false) || !takesHalf(terms, "second", true))
        return "it does not swap the halves of the last axis";
    const Shape spread{x[0], 1, x[2], x[3]};
    if (terms.shape("angles") != Shape{x[0], x[2], terms.shape("first")[3]} ||
        terms.shape("twice") != Shape{x[0], x[2], x[3]} || terms.shape("cosines") != spread ||
        terms.shape("sines") != spread)
        return "it may not have angles for each sample and position";
    return guardRounding(terms);
}

Equation rotaryEmbedding()
{
    return {"fuse rotary embedding",
            "becomes a RotaryEmbedding, from opset 23",
            R"(
        twice = Concat <axis = @twiceAxis> (angles, angles)
        cos = Cos (twice)
        sin = Sin (twice)
        cosines = Unsqueeze (cos, cosAxes)
        sines = Unsqueeze (sin, sinAxes)
        first = Slice (x, firstStart, firstEnd, firstAxes, firstSteps)
        first = Slice (x, firstStart, firstEnd, firstAxes)
        second = Slice (x, secondStart, secondEnd, secondAxes, secondSteps)
        second = Slice (x, secondStart, secondEnd, secondAxes)
        negated = Neg (second)
        rotated = Concat <axis = @rotatedAxis> (negated, first)
        along = Mul (x, cosines)
        across = Mul (rotated, sines)
        y = Add (along, across))",
            guardRotaryEmbedding,
            [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                rewriter.replace(root, "RotaryEmbedding",
                                 {terms["x"], addNode(rewriter, root, "Cos", terms["angles"]),
                                  addNode(rewriter, root, "Sin", terms["angles"])});
            },
            opsetOfAttention};
}

} // namespace

std::vector<Equation> attentionEquations()
{
    return {transposeOfFoldedHeads(), rotaryEmbedding(), attention(), groupedHeads()};
}

} // namespace fixpoint
