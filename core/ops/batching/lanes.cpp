#include "core/ops/batching/lanes.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

using Lanes = std::vector<Lane>;
using Integers = std::vector<std::int64_t>;

/// A node, as a rule for its lanes sees it.
struct LaneQuery : NodeView {
    const Signature* signature = nullptr;
    std::size_t outputRank = 0;

    std::size_t rank(std::size_t index = 0) const { return input(index).rank().value_or(0); }

    template <class T>
    T attribute(std::string_view name, const T& fallback = {}) const
    {
        const Attribute* found = signature->attributeOrDefault(attributes, name);
        return found && found->get<T>() ? *found->get<T>() : fallback;
    }

    std::int64_t integer(std::string_view name) const { return attribute<std::int64_t>(name); }

    /// An axis of input 0, counted from the front.
    std::size_t fromFront(std::int64_t axis) const
    {
        return static_cast<std::size_t>(axis < 0 ? axis + static_cast<std::int64_t>(rank()) : axis);
    }

    std::size_t axis() const { return fromFront(attribute<std::int64_t>("axis", -1)); }

    /// An input or, in older opsets, an attribute. Empty where neither is given, and nothing where
    /// only a run can tell.
    std::optional<Integers> integers(std::size_t index, std::string_view name) const
    {
        if (!hasInput(index))
            return attribute<Integers>(name);
        if (!input(index).contents)
            return std::nullopt;
        std::vector<Dim> dims;
        for (const Element& element : *input(index).contents)
            dims.push_back(element.value);
        return numbersOf(dims);
    }

    std::optional<std::size_t> entryFor(std::size_t axis, const Integers& axes) const
    {
        for (std::size_t entry = 0; entry < axes.size(); ++entry) {
            if (fromFront(axes[entry]) == axis)
                return entry;
        }
        return std::nullopt;
    }

    static Integers firstAxes(std::size_t count)
    {
        Integers axes(count);
        std::ranges::iota(axes, 0);
        return axes;
    }
};

/// The axes of input 0 that pass the test, each the same axis of the first `inputs` inputs and of
/// all outputs.
Lanes axesWhere(const LaneQuery& node, std::size_t inputs,
                const std::function<bool(std::size_t)>& isFree)
{
    Lanes lanes;
    for (std::size_t axis = 0; axis < node.rank(); ++axis) {
        if (!isFree(axis))
            continue;
        Lane& lane = lanes.emplace_back(Lane{.outputs = {axis}});
        for (std::size_t input = 0; input < inputs; ++input)
            lane.inputs[input] = axis;
    }
    return lanes;
}

/// An axis of the output, and of the first `inputs` inputs as broadcasting aligns them.
Lane aligned(const LaneQuery& node, std::size_t axis, std::size_t inputs)
{
    Lane lane{.outputs = {axis}, .firstBroadcast = 0};
    for (std::size_t input = 0; input < inputs; ++input) {
        if (axis + node.rank(input) >= node.outputRank)
            lane.inputs[input] = axis + node.rank(input) - node.outputRank;
    }
    return lane;
}

Lanes alignedBefore(const LaneQuery& node, std::size_t end, std::size_t inputs)
{
    Lanes lanes;
    for (std::size_t axis = 0; axis < end; ++axis)
        lanes.push_back(aligned(node, axis, inputs));
    return lanes;
}

Lanes elementWise(const LaneQuery& node)
{
    // Before opset 7, this attribute aligns the inputs in another way.
    if (node.integer("broadcast") != 0)
        return {};
    return alignedBefore(node, node.outputRank, node.inputs.size());
}

/// The other inputs are broadcast to input 0, but never that to them.
Lanes ontoFirstInput(Lanes lanes)
{
    for (Lane& lane : lanes)
        lane.firstBroadcast = 1;
    return lanes;
}

Lanes withParameters(const LaneQuery& node)
{
    return ontoFirstInput(elementWise(node));
}

Lanes elementsOfFirstInput(const LaneQuery& node)
{
    return alignedBefore(node, node.outputRank, 1);
}

template <std::size_t Inputs = 1>
Lanes leadingAxis(const LaneQuery& node)
{
    return axesWhere(node, Inputs, [&](std::size_t axis) { return axis == 0 && node.rank() > 1; });
}

Lanes pooling(const LaneQuery& node)
{
    // MaxPool's indices count through the whole batch.
    return node.hasOutput(1) ? Lanes{} : leadingAxis(node);
}

Lanes batchNormalization(const LaneQuery& node)
{
    const bool trains = node.outputs.size() > 1 || node.integer("training_mode") != 0;
    return trains ? Lanes{} : leadingAxis(node);
}

template <std::size_t Inputs = 1>
Lanes besideAxis(const LaneQuery& node)
{
    return axesWhere(node, Inputs, [&](std::size_t axis) { return axis != node.axis(); });
}

Lanes beforeAxis(const LaneQuery& node)
{
    return ontoFirstInput(alignedBefore(node, node.axis(), node.inputs.size()));
}

Lanes softmax(const LaneQuery& node)
{
    return node.opset < 13 ? beforeAxis(node) : besideAxis(node);
}

Lanes concat(const LaneQuery& node)
{
    return axesWhere(node, node.inputs.size(),
                     [&](std::size_t axis) { return axis != node.axis(); });
}

Lanes cumulative(const LaneQuery& node)
{
    const std::optional<Integers> axes = node.integers(1, "axis");
    return axesWhere(node, 1,
                     [&](std::size_t axis) { return axes && !node.entryFor(axis, *axes); });
}

Lanes matrices(const LaneQuery& node)
{
    return axesWhere(node, 1, [&](std::size_t axis) { return axis + 2 < node.rank(); });
}

Lanes quantization(const LaneQuery& node)
{
    if (node.input(1).elementCount() == 1)
        return elementsOfFirstInput(node);
    return node.integer("block_size") == 0 ? besideAxis(node) : Lanes{};
}

Lanes besideReduced(const LaneQuery& node, const Integers& axes)
{
    Lanes lanes = axesWhere(node, 1, [&](std::size_t axis) { return !node.entryFor(axis, axes); });
    if (node.outputRank < node.rank()) {
        for (std::size_t kept = 0; kept < lanes.size(); ++kept)
            lanes[kept].outputs = {kept};
    }
    return lanes;
}

Lanes reduction(const LaneQuery& node)
{
    const std::optional<Integers> axes = node.integers(1, "axes");
    if (!axes || (axes->empty() && node.integer("noop_with_empty_axes") == 0))
        return {};
    return besideReduced(node, *axes);
}

Lanes argReduction(const LaneQuery& node)
{
    return besideReduced(node, {node.integer("axis")});
}

Lanes transpose(const LaneQuery& node)
{
    Integers reversed = LaneQuery::firstAxes(node.rank());
    std::ranges::reverse(reversed);
    Lanes lanes;
    for (const std::int64_t axis : node.attribute("perm", reversed))
        lanes.push_back({{{0, node.fromFront(axis)}}, {lanes.size()}});
    return lanes;
}

Lanes matMul(const LaneQuery& node)
{
    if (node.rank(0) < 2)
        return {};
    if (node.rank(1) < 2)
        return axesWhere(node, 1, [&](std::size_t axis) { return axis + 1 < node.rank(); });
    Lanes lanes = alignedBefore(node, node.outputRank - 2, 2);
    lanes.push_back({{{0, node.rank(0) - 2}}, {node.outputRank - 2}});
    lanes.push_back({{{1, node.rank(1) - 1}}, {node.outputRank - 1}});
    return lanes;
}

/// A product with weights, whose other inputs are the same for all rows.
Lanes rowsTimesWeights(const LaneQuery& node)
{
    return axesWhere(node, 1, [&](std::size_t axis) {
        return axis + 1 < node.rank() && node.outputRank == node.rank();
    });
}

Lanes integerMatMul(const LaneQuery& node)
{
    const bool hasOneZeroPoint = !node.hasInput(2) || node.input(2).elementCount() == 1;
    return hasOneZeroPoint && node.rank(1) == 2 ? rowsTimesWeights(node) : Lanes{};
}

Lanes gemm(const LaneQuery& node)
{
    Lane rows{{{0, node.integer("transA") != 0 ? 1 : 0}}, {0}, 2};
    Lane columns{{{1, node.integer("transB") != 0 ? 0 : 1}}, {1}, 2};
    if (node.rank(2) == 2)
        rows.inputs[2] = 0;
    if (node.rank(2) > 0)
        columns.inputs[2] = node.rank(2) - 1;
    return {rows, columns};
}

/// Each letter of the result is a lane. An ellipsis or an implicit result has no rule.
Lanes einsum(const LaneQuery& node)
{
    auto equation = node.attribute<std::string>("equation");
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    if (arrow == std::string::npos || equation.contains('.'))
        return {};
    const auto terms = equation.substr(0, arrow) | std::views::split(',') |
                       std::ranges::to<std::vector<std::string>>();
    Lanes lanes;
    for (const char letter : equation.substr(arrow + 2)) {
        Lane& lane = lanes.emplace_back(Lane{.outputs = {lanes.size()}});
        for (std::size_t input = 0; input < terms.size(); ++input) {
            if (std::ranges::count(terms[input], letter) > 1)
                return {};
            if (terms[input].contains(letter))
                lane.inputs[input] = terms[input].find(letter);
        }
    }
    return lanes;
}

Lanes recurrent(const LaneQuery& node)
{
    if (node.integer("layout") != 0)
        return {{{{0, 0}, {4, 0}, {5, 0}, {6, 0}}, {0}}};
    return {{{{0, 1}, {4, 0}, {5, 1}, {6, 1}}, {2, 1}}};
}

Lanes attention(const LaneQuery& node)
{
    Lane lane{{{0, 0}, {1, 0}, {2, 0}, {4, 0}, {5, 0}, {6, 0}}, {0}};
    if (node.rank(3) == 4)
        lane.inputs[3] = 0;
    return {lane};
}

Lanes rotaryEmbedding(const LaneQuery& node)
{
    return node.hasInput(3) ? Lanes{{{{0, 0}, {3, 0}}, {0}}} : leadingAxis<3>(node);
}

Lanes gather(const LaneQuery& node)
{
    Lanes lanes = besideAxis(node);
    for (Lane& lane : lanes) {
        if (lane.outputs[0] > node.axis())
            lane.outputs[0] = lane.outputs[0] + node.rank(1) - 1;
    }
    for (std::size_t axis = 0; axis < node.rank(1); ++axis)
        lanes.push_back({{{1, axis}}, {node.axis() + axis}});
    return lanes;
}

/// Tuples that name the only slice of the data can name each slice instead.
Lanes byIndexColumn(const LaneQuery& node)
{
    if (node.rank(1) < 2 || node.input(0).shape->front() != 1 ||
        node.input(1).shape->back().number().value_or(0) < 1)
        return {};
    return {
        {.inputs = {{0, 0}, {1, 0}, {2, 0}}, .outputs = {0}, .baked = Lane::Baked::IndexColumn}};
}

Lanes gatherNd(const LaneQuery& node)
{
    const std::int64_t batchAxes = node.integer("batch_dims");
    if (batchAxes > 0)
        return axesWhere(node, 2, [&](std::size_t axis) { return std::cmp_less(axis, batchAxes); });
    Lanes lanes;
    for (std::size_t axis = 0; axis + 1 < node.rank(1); ++axis)
        lanes.push_back({{{1, axis}}, {axis}});
    lanes.append_range(byIndexColumn(node));
    return lanes;
}

Lanes slice(const LaneQuery& node)
{
    std::optional<Integers> axes = node.integers(3, "axes");
    const std::optional<Integers> steps = node.integers(4, "steps");
    const auto count = node.hasInput(1) ? node.input(1).elementCount().number()
                                        : std::ssize(node.attribute<Integers>("starts"));
    if (!axes || !count)
        return {};
    if (axes->empty())
        axes = LaneQuery::firstAxes(static_cast<std::size_t>(*count));
    Lanes lanes = axesWhere(node, 1, [&](std::size_t axis) {
        const auto entry = node.entryFor(axis, *axes);
        return !entry || (steps && (steps->empty() || (*steps)[*entry] == 1));
    });
    for (Lane& lane : lanes) {
        if (const auto entry = node.entryFor(lane.outputs[0], *axes)) {
            lane.baked = Lane::Baked::SliceBounds;
            lane.entry = *entry;
        }
    }
    return lanes;
}

Lanes pad(const LaneQuery& node)
{
    const std::optional<Integers> pads = node.integers(1, "pads");
    std::optional<Integers> axes = node.integers(3, "axes");
    if (!pads || !axes)
        return {};
    if (axes->empty())
        axes = LaneQuery::firstAxes(node.rank());
    if (pads->size() != 2 * axes->size())
        return {};
    return axesWhere(node, 1, [&](std::size_t axis) {
        const auto entry = node.entryFor(axis, *axes);
        return !entry || ((*pads)[*entry] == 0 && (*pads)[*entry + axes->size()] == 0);
    });
}

Lanes expand(const LaneQuery& node)
{
    const auto length = node.input(1).elementCount().number();
    if (!length)
        return {};
    const std::size_t unnamed = node.outputRank - static_cast<std::size_t>(*length);
    Lanes lanes = elementsOfFirstInput(node);
    for (std::size_t axis = unnamed; axis < lanes.size(); ++axis) {
        lanes[axis].baked = Lane::Baked::Broadcast;
        lanes[axis].entry = axis - unnamed;
    }
    return lanes;
}

Lanes resize(const LaneQuery& node)
{
    const Lane first{{{0, 0}}, {0}};
    const auto entry = node.entryFor(0, node.attribute("axes", LaneQuery::firstAxes(node.rank())));
    if (!entry)
        return {first};
    // These move even an axis that keeps its length, or let it decide the others.
    if (node.attribute<std::string>("coordinate_transformation_mode").starts_with("tf_") ||
        node.attribute<std::string>("keep_aspect_ratio_policy", "stretch") != "stretch")
        return {};
    if (node.hasInput(3) && node.input(3).elementCount() != 0) {
        if (!node.input(3).elementCount().isNumber())
            return {};
        return {{.inputs = {{0, 0}},
                 .outputs = {0},
                 .baked = Lane::Baked::TargetSize,
                 .entry = *entry}};
    }
    const std::optional<Contents>& scales = node.input(node.hasInput(2) ? 2 : 1).contents;
    const auto listed = node.attribute<std::vector<float>>("scales");
    const bool keepsLength = scales && *entry < scales->size() ? (*scales)[*entry].real == 1.0
                                                               : !listed.empty() && listed[0] == 1;
    return keepsLength ? Lanes{first} : Lanes{};
}

struct LaneRule {
    Lanes (*lanes)(const LaneQuery& node);
    /// Separated by spaces.
    std::string_view operators;
    std::string_view domain;
};

constexpr auto laneRules = std::to_array<LaneRule>({
    {elementWise, "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater "
                  "GreaterOrEqual Less LessOrEqual Max Mean Min Mod Mul Or Pow StringConcat "
                  "Sub Sum Where Xor"},
    {elementsOfFirstInput,
     "Abs Acos Acosh Asin Asinh Atan Atanh Bernoulli BitwiseNot Cast CastLike Ceil Celu Clip Cos "
     "Cosh Dropout Elu Erf Exp Floor Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log "
     "Mish Neg Not RandomNormalLike RandomUniformLike Reciprocal RegexFullMatch Relu Round Selu "
     "Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu Tile"},
    {leadingAxis<>, "Col2Im Conv ConvInteger ConvTranspose DepthToSpace GlobalAveragePool "
                    "GlobalLpPool GlobalMaxPool GroupNormalization InstanceNormalization LRN "
                    "QLinearConv SpaceToDepth STFT"},
    {leadingAxis<2>, "GridSample"},
    {withParameters, "PRelu"},
    {pooling, "AveragePool LpPool MaxPool"},
    {batchNormalization, "BatchNormalization"},
    {besideAxis<>, "LpNormalization Split TopK"},
    {besideAxis<2>, "GatherElements"},
    {besideAxis<3>, "Scatter ScatterElements"},
    {beforeAxis, "LayerNormalization RMSNormalization"},
    {softmax, "Hardmax LogSoftmax Softmax"},
    {concat, "Concat"},
    {cumulative, "CumProd CumSum"},
    {matrices, "Det Trilu"},
    {quantization, "DequantizeLinear QuantizeLinear"},
    {reduction, "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
                "ReduceProd ReduceSum ReduceSumSquare"},
    {argReduction, "ArgMax ArgMin"},
    {transpose, "Transpose"},
    {matMul, "MatMul"},
    {integerMatMul, "MatMulInteger"},
    {gemm, "Gemm"},
    {einsum, "Einsum"},
    {recurrent, "GRU LSTM RNN"},
    {attention, "Attention"},
    {rotaryEmbedding, "RotaryEmbedding"},
    {gather, "Gather"},
    {gatherNd, "GatherND"},
    {byIndexColumn, "ScatterND"},
    {slice, "Slice"},
    {pad, "Pad"},
    {expand, "Expand"},
    {resize, "Resize Upsample"},
    {elementsOfFirstInput, "Binarizer LabelEncoder", "ai.onnx.ml"},
    {leadingAxis<>,
     "Imputer LinearClassifier LinearRegressor Normalizer Scaler SVMClassifier SVMRegressor "
     "TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor ZipMap",
     "ai.onnx.ml"},
    {withParameters, "BiasGelu FastGelu Gelu QuickGelu", "com.microsoft"},
    {rowsTimesWeights, "MatMulNBits", "com.microsoft"},
});

} // namespace

std::vector<Lane> lanesOf(const Operator& op, const NodeView& node, std::size_t outputRank)
{
    static const auto rules = [] {
        std::map<OperatorName, const LaneRule*> byName;
        for (const LaneRule& rule : laneRules) {
            for (const auto name : std::views::split(rule.operators, ' '))
                byName[{rule.domain, std::string_view(name)}] = &rule;
        }
        return byName;
    }();
    const auto found = rules.find({op.signature->domain, op.signature->name});
    if (found == rules.end())
        return {};
    Lanes lanes = found->second->lanes({node, op.signature, outputRank});
    for (Lane& lane : lanes)
        std::erase_if(lane.inputs, [&](const auto& each) { return !node.hasInput(each.first); });
    return lanes;
}

} // namespace fixpoint
