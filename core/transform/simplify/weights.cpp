#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/simplify/later_readers.h"
#include "core/transform/simplify/patterns.h"

#include <cmath>
#include <ranges>

// The patterns that move work into the weights of a layer.

namespace fixpoint {
namespace {

using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;

/// Any larger number is taken for a mask.
constexpr double largestWeight = 1e30;
/// The first in which operands broadcast as in NumPy.
constexpr int opsetOfBroadcasting = 7;

/// x * scale + shift, with one number of each for every channel, or for all.
struct Affine {
    Reals scale{1};
    Reals shift{0};
};

double cyclic(const Reals& reals, std::size_t position)
{
    return reals[position % reals.size()];
}

bool areFinite(const Reals& reals)
{
    return std::ranges::all_of(reals, [](double real) { return std::abs(real) < largestWeight; });
}

/// Changing it must not leave a second copy in the file. Float16 would round twice.
std::optional<Tensor> ownWeights(const LiveGraph& graph, ValueId value)
{
    constexpr std::uint64_t mostCopied = 4096;
    std::optional<Tensor> tensor = value ? graph.constant(value) : std::nullopt;
    if (!tensor || tensor->sparse || faultOf(*tensor) || elementCount(*tensor) == 0 ||
        (tensor->dtype != DType::Float32 && tensor->dtype != DType::Float64) ||
        (!graph.hasOneReader(value) && elementCount(*tensor) > mostCopied))
        return std::nullopt;
    if (tensor->encoding != Tensor::Encoding::Raw)
        return tensorOfRaw(tensor->dtype, tensor->dims, orRefuse(rawData(*tensor)));
    return tensor;
}

constexpr std::size_t weightChunk = 1U << 16U;

/// False where a number would come near the end of its range, as a mask's does.
bool canBeScaled(const Tensor& weights, double factor)
{
    for (std::size_t first = 0; first < elementCount(weights); first += weightChunk) {
        const auto staysInRange = [&](double real) {
            return std::abs(real * factor) < largestWeight;
        };
        if (!std::ranges::all_of(orRefuse(realsOf(weights, first, weightChunk)), staysInRange))
            return false;
    }
    return true;
}

/// Chunk by chunk, so that only the result is in memory.
Tensor scaled(const Tensor& weights, const auto& factorAt)
{
    std::string bytes;
    bytes.reserve(weights.data.size());
    for (std::size_t position = 0; position < elementCount(weights);) {
        Reals reals = orRefuse(realsOf(weights, position, weightChunk));
        for (double& real : reals)
            real *= factorAt(position++);
        bytes += orRefuse(rawData(tensorOfReals(weights.dtype, {std::ssize(reals)}, reals)));
    }
    return tensorOfRaw(weights.dtype, weights.dims, std::move(bytes));
}

/// The numbers of a constant that varies only along axis 1 of a result, and does not enlarge it.
std::optional<Reals> byChannel(const LiveGraph& graph, ValueId value, const Type& result)
{
    const std::optional<Tensor> tensor = graph.constant(value);
    if (!tensor || tensor->sparse || result.rank() < 2 || tensor->dims.size() > result.rank())
        return std::nullopt;
    const Shape& shape = result.shape.value();
    for (std::size_t axis = shape.size() - tensor->dims.size();
         const std::int64_t size : tensor->dims) {
        if (size != 1 && (axis != 1 || shape[1] != size))
            return std::nullopt;
        ++axis;
    }
    const Result<Reals> reals = realsOf(*tensor);
    return reals && !reals->empty() ? std::optional(*reals) : std::nullopt;
}

std::optional<Affine> affineOfNormalization(const LiveGraph& graph, NodeId id)
{
    const Node& node = graph.node(id);
    std::array<Reals, 4> parts;
    for (std::size_t input = 1; input <= parts.size(); ++input) {
        const std::optional<Tensor> tensor = graph.constant(node.input(input));
        if (!tensor || tensor->dims.size() != 1 || !realsOf(*tensor))
            return std::nullopt;
        parts.at(input - 1) = orRefuse(realsOf(*tensor));
    }
    if (node.outputs.size() > 1 || graph.attribute<std::int64_t>(id, "training_mode") != 0 ||
        graph.attribute<std::int64_t>(id, "is_test", 1) == 0)
        return std::nullopt;
    Affine affine{{}, {}};
    for (const auto [scale, bias, mean, variance] :
         std::views::zip(parts[0], parts[1], parts[2], parts[3])) {
        affine.scale.push_back(scale / std::sqrt(variance + graph.attribute<float>(id, "epsilon")));
        affine.shift.push_back(bias - mean * affine.scale.back());
    }
    return affine;
}

/// What the last node does to each channel of "layer".
std::optional<Affine> affineOf(const Terms& terms)
{
    const LiveGraph& graph = terms.graph();
    const Node& node = graph.node(terms.producer("y"));
    if (node.is("BatchNormalization"))
        return affineOfNormalization(graph, terms.producer("y"));
    std::optional<Reals> reals = byChannel(graph, terms["operand"], terms.type("layer"));
    if (!reals)
        return std::nullopt;
    for (double& real : *reals)
        real = node.is("Div") ? 1 / real : node.is("Sub") ? -real : real;
    return node.is("Mul") || node.is("Div") ? Affine{*reals} : Affine{{1}, *reals};
}

double greatestMagnitude(const Reals& reals)
{
    return std::ranges::max(reals |
                            std::views::transform([](double real) { return std::abs(real); }));
}

Objection guardLayer(const Terms& terms)
{
    const LiveGraph& graph = terms.graph();
    const NodeId id = terms.producer("layer");
    const Node& layer = graph.node(id);
    if (!graph.hasOneReader(terms["layer"]))
        return "other nodes read the layer's result";
    const std::optional<Affine> affine = affineOf(terms);
    // From opset 29 a Gemm may have more axes, and then axis 1 is not that of its columns.
    if (!affine || (layer.is("Gemm") && terms.type("layer").rank() != 2))
        return "it does not apply one constant to each channel";
    const std::optional<Tensor> weights = ownWeights(graph, terms["weights"]);
    const std::optional<Tensor> bias = ownWeights(graph, layer.input(2));
    if (!weights || (layer.input(2) && !bias))
        return "the layer has no float32 or float64 weights of its own";
    if ((bias && bias->dims.size() > 1 && bias->dims[0] != 1) ||
        graph.attribute<float>(id, "beta", 1) != 1)
        return "the layer's bias is not one number for each channel";
    if (!areFinite(affine->scale) || !areFinite(affine->shift) ||
        (affine->scale != Reals{1} && !canBeScaled(*weights, greatestMagnitude(affine->scale))))
        return "a weight would come near the end of its range";
    return guardBypass(terms, terms["layer"]);
}

void foldIntoLayer(Rewriter& rewriter, NodeId root, const Terms& terms)
{
    const Affine affine = affineOf(terms).value();
    const NodeId id = terms.producer("layer");
    const Node layer = rewriter.node(id);
    const Tensor weights = ownWeights(rewriter, layer.input(1)).value();
    const std::optional<Tensor> bias = ownWeights(rewriter, layer.input(2));
    const auto rows = static_cast<std::size_t>(weights.dims[0]);
    const auto columns = static_cast<std::size_t>(weights.dims[1]);
    const auto groups = static_cast<std::size_t>(rewriter.attribute<std::int64_t>(id, "group", 1));
    const std::size_t row = elementCount(weights).value_or(0) / rows;
    const bool runsAcross =
        layer.is("ConvTranspose") ||
        (layer.is("Gemm") && rewriter.attribute<std::int64_t>(id, "transB") == 0);
    // The output channels are the rows of the weights, or the columns of each group of rows.
    const auto channelAt = [&](std::size_t position) {
        if (!runsAcross)
            return position / row;
        const std::size_t group = position / row / (rows / groups);
        const std::size_t kernelSize = row / columns;
        return group * columns + position % row / kernelSize;
    };
    const auto factorAt = [&](std::size_t position) {
        return cyclic(affine.scale, channelAt(position));
    };
    if (affine.scale != Reals{1})
        rewriter.setInput(id, 1, scaled(weights, factorAt));

    const Reals old = bias ? orRefuse(realsOf(*bias)) : Reals{0};
    Reals shifted(runsAcross ? columns * groups : rows);
    for (std::size_t channel = 0; channel < shifted.size(); ++channel)
        shifted[channel] =
            cyclic(old, channel) * cyclic(affine.scale, channel) + cyclic(affine.shift, channel);
    Tensor tensor = tensorOfReals(weights.dtype, {std::ssize(shifted)}, shifted);
    if (bias) {
        rewriter.setInput(id, 2, std::move(tensor));
    } else if (affine.shift != Reals{0}) {
        const ValueId added =
            rewriter.addConstant(id, rewriter.model().nameOf(id) + "_bias", std::move(tensor));
        rewriter.replace(id, layer.opType, {layer.input(0), rewriter.node(id).input(1), added},
                         layer.attributes);
    }
    rewriter.bypass(root, terms["layer"]);
}

Equation afterLayer(std::string name, std::string_view lastNodes, int opset)
{
    return {.name = std::move(name),
            .did = "goes into the weights of the layer before it",
            .find = R"(
        layer = Conv (x, weights)
        layer = ConvTranspose (x, weights)
        layer = Gemm (x, weights)
        )" + std::string(lastNodes),
            .guard = guardLayer,
            .replace = foldIntoLayer,
            .opset = opset,
            .fit = Fit::Loose};
}

/// The constants to multiply, so that a value is multiplied; none where there are no such.
std::vector<Use> constantsScaling(const LiveGraph& graph, ValueId value, int depth)
{
    const NodeId id = graph.hasOneReader(value) && depth > 0 ? graph.producer(value) : NodeId{};
    if (!id || !graph.op(id) || !graph.isSound(id))
        return {};
    const Node& node = graph.node(id);
    const bool isProduct = node.is("MatMul") || node.is("Mul");
    if (graph.traits(id).reshapes || node.is("Transpose"))
        return constantsScaling(graph, node.input(0), depth - 1);
    for (const std::uint32_t input : {1U, 0U}) {
        if ((!isProduct && !node.is("Add")) || !ownWeights(graph, node.input(input)))
            continue;
        std::vector<Use> uses = isProduct
                                    ? std::vector<Use>{}
                                    : constantsScaling(graph, node.input(1 - input), depth - 1);
        if (isProduct || !uses.empty())
            uses.push_back({id, input});
        return uses;
    }
    return node.is("MatMul") ? constantsScaling(graph, node.input(0), depth - 1)
                             : std::vector<Use>{};
}

/// Whether the last digit of the input can decide what the node gives: a size, an index, a choice.
bool hangsOnLastDigit(const LiveGraph& graph, Use use)
{
    const Operator* op = graph.op(use.node);
    const Node& node = graph.node(use.node);
    if (!op || hasBodies(node.attributes))
        return true;
    const DType result = graph.type(node.output(0)).dtype;
    const Lifting& lifting = op->kinds.lifting;
    return op->traits.floats == FloatRole::Rounds || op->traits.floats == FloatRole::Counts ||
           result == DType::Bool ||
           ((node.is("Cast") || node.is("CastLike")) && !isFloat(result)) ||
           (lifting.role == Lifting::Role::Parameter && lifting.covers(use.input));
}

bool handsOnDigits(const LiveGraph& graph, Use use)
{
    const Node& reader = graph.node(use.node);
    return graph.traits(use.node).floats != FloatRole::Tolerant || reader.is("Cast") ||
           reader.is("Relu");
}

/// False, with nothing changed, where one of the constants cannot take the factor.
bool scaleConstants(Rewriter& rewriter, std::span<const Use> uses, double factor)
{
    std::vector<Tensor> products;
    for (const auto [reader, input] : uses) {
        const Tensor old = ownWeights(rewriter, rewriter.node(reader).input(input)).value();
        if (!canBeScaled(old, factor))
            return false;
        products.push_back(scaled(old, [&](std::size_t) { return factor; }));
    }
    for (auto [use, product] : std::views::zip(uses, products))
        rewriter.setInput(use.node, use.input, std::move(product));
    return true;
}

bool foldFactor(Rewriter& rewriter, NodeId id)
{
    constexpr int farthest = 6;
    const Node node = rewriter.node(id);
    for (const std::size_t data : {0UZ, 1UZ}) {
        const ValueId value = node.input(data);
        const std::optional<double> number =
            rewriter.scalar(node.input(1 - data), rewriter.type(value).rank().value_or(0));
        const double factor = node.is("Div") ? 1 / number.value_or(0) : number.value_or(0);
        // A mask's factor would take the weights to the edge of their range.
        if ((node.is("Div") && data == 1) || !(std::abs(factor) > 1e-4 && std::abs(factor) < 1e3))
            continue;
        const std::vector<Use> uses = constantsScaling(rewriter, value, farthest);
        if (!uses.empty() && rewriter.canBypass(id, value) &&
            !mayShowLater(rewriter, node.output(0), hangsOnLastDigit, handsOnDigits) &&
            scaleConstants(rewriter, uses, factor))
            return rewriter.bypass(id, value);
    }
    return false;
}

/// Before each axis, and then after each. Empty where they are not known.
Integers amountsOf(const LiveGraph& graph, NodeId pad)
{
    const ValueId given = graph.node(pad).input(1);
    return given ? graph.integers(given).value_or(Integers{})
                 : graph.attribute<Integers>(pad, "pads");
}

Objection guardPadding(const Terms& terms)
{
    const LiveGraph& graph = terms.graph();
    const NodeId pad = terms.producer("padded");
    const ValueId filler = graph.node(pad).input(2);
    if (graph.attribute<std::string>(pad, "mode") != "constant" ||
        graph.attribute<float>(pad, "value") != 0 || (filler && graph.scalar(filler) != 0.0))
        return "it may pad with other numbers than 0";
    if (graph.attribute<std::string>(terms.producer("y"), "auto_pad") != "NOTSET")
        return "the Conv pads by itself";
    const Integers amounts = amountsOf(graph, pad);
    const std::size_t rank = amounts.size() / 2;
    if (rank < 3 || graph.node(pad).input(3))
        return "its amounts are not known for every axis";
    for (std::size_t place = 0; place < amounts.size(); ++place) {
        if (amounts[place] < 0 || (place % rank < 2 && amounts[place] != 0))
            return "it crops, or pads the batch or the channels";
    }
    return std::nullopt;
}

Equation paddingOfConvolution()
{
    return {.name = "fold padding",
            .did = "takes over the padding before it",
            .find = "padded = Pad (x)  y = Conv (padded)",
            .guard = guardPadding,
            .replace =
                [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                    const Integers amounts = amountsOf(rewriter, terms.producer("padded"));
                    const std::size_t rank = amounts.size() / 2;
                    Integers pads = rewriter.attribute(root, "pads", Integers(2 * (rank - 2)));
                    for (std::size_t place = 0; place < pads.size(); ++place)
                        pads[place] +=
                            amounts.at(place / (rank - 2) * rank + 2 + place % (rank - 2));
                    std::vector<Attribute> attributes = rewriter.node(root).attributes;
                    std::erase_if(attributes,
                                  [](const Attribute& each) { return each.name == "pads"; });
                    attributes.push_back(Attribute::of("pads", std::move(pads)));
                    rewriter.setAttributes(root, std::move(attributes));
                    rewriter.setInput(root, 0, terms["x"]);
                },
            .fit = Fit::Loose};
}

Equation gemm()
{
    return {.name = "make gemm",
            .did = "becomes a Gemm, with the MatMul before it",
            .find = "product = MatMul (a, b)  y = Add (product, bias)",
            .guard = [](const Terms& terms) -> Objection {
                if (terms.type("a").rank() != 2 || terms.type("b").rank() != 2)
                    return "its factors are not known to be matrices";
                if (!terms.graph().hasOneReader(terms["product"]))
                    return "other nodes read the product";
                if (!byChannel(terms.graph(), terms["bias"], terms.type("product")))
                    return "it does not add one constant to each column";
                return guardRounding(terms);
            },
            .replace =
                [](Rewriter& rewriter, NodeId root, const Terms& terms) {
                    rewriter.replace(root, "Gemm", {terms["a"], terms["b"], terms["bias"]});
                },
            .opset = opsetOfBroadcasting,
            .makes = "Gemm"};
}

} // namespace

std::vector<Equation> weightEquations()
{
    return {afterLayer("fold batch normalization", "y = BatchNormalization (layer)", 1),
            afterLayer("fold scale or bias", R"(
        y = Mul (layer, operand)
        y = Div (layer, operand)
        y = Add (layer, operand)
        y = Sub (layer, operand))",
                       opsetOfBroadcasting),
            paddingOfConvolution(), gemm()};
}

Pattern foldFactors()
{
    return patternAt(
        {"Mul", "Div"},
        {"fold factor", "multiplies by one number, which goes into earlier weights", foldFactor});
}

} // namespace fixpoint
