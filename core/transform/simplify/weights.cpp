#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/simplify/patterns.h"

#include <cmath>
#include <ranges>

// The patterns that move work into the weights of a layer.

namespace fixpoint {
namespace {

using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;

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
    return std::ranges::all_of(reals, [](double real) { return std::abs(real) < 1e30; });
}

/// Changing it must not leave a second copy in the file. Float16 would round twice.
std::optional<Tensor> ownWeights(const Rewriter& graph, ValueId value)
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

/// Chunk by chunk, so that only the result is in memory. Nothing where a number comes near the end
/// of its range, as a mask's does.
std::optional<Tensor> scaled(const Tensor& weights,
                             const std::function<double(std::size_t)>& factorAt)
{
    constexpr std::size_t chunk = 1U << 16U;
    std::string bytes;
    bytes.reserve(weights.data.size());
    for (std::size_t position = 0; position < elementCount(weights);) {
        Reals reals = orRefuse(realsOf(weights, position, chunk));
        for (double& real : reals)
            real *= factorAt(position++);
        if (!areFinite(reals))
            return std::nullopt;
        bytes += orRefuse(rawData(tensorOfReals(weights.dtype, {std::ssize(reals)}, reals)));
    }
    return tensorOfRaw(weights.dtype, weights.dims, std::move(bytes));
}

/// The numbers of a constant that varies only along axis 1 of a result, and does not enlarge it.
std::optional<Reals> byChannel(const Rewriter& graph, ValueId value, const Type& result)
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

std::optional<Affine> affineOfNormalization(const Rewriter& graph, NodeId id)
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

std::optional<Affine> affineOf(const Rewriter& graph, NodeId id, std::size_t data)
{
    const Node& node = graph.node(id);
    if (node.is("BatchNormalization"))
        return data == 0 ? affineOfNormalization(graph, id) : std::nullopt;
    std::optional<Reals> reals =
        byChannel(graph, node.input(1 - data), graph.type(node.input(data)));
    if (!reals || graph.op(id)->opset < 7 || (data == 1 && !graph.traits(id).commutes))
        return std::nullopt;
    for (double& real : *reals)
        real = node.is("Div") ? 1 / real : node.is("Sub") ? -real : real;
    return node.is("Mul") || node.is("Div") ? Affine{*reals} : Affine{{1}, *reals};
}

/// False where the node is no layer with weights of its own.
bool applyToLayer(Rewriter& rewriter, NodeId id, const Affine& affine)
{
    const Node layer = rewriter.node(id);
    // From opset 29 a Gemm may have more axes, and then axis 1 is not that of its columns.
    const bool isGemm = layer.is("Gemm") && rewriter.type(layer.output(0)).rank() == 2;
    const bool isTransposed = layer.is("ConvTranspose");
    const std::optional<Tensor> weights = ownWeights(rewriter, layer.input(1));
    const std::optional<Tensor> bias = ownWeights(rewriter, layer.input(2));
    if ((!isGemm && !isTransposed && !layer.is("Conv")) || !rewriter.isSound(id) ||
        hasReferences(layer.attributes) || !weights || (layer.input(2) && !bias) ||
        (bias && bias->dims.size() > 1 && bias->dims[0] != 1) ||
        rewriter.attribute<float>(id, "beta", 1) != 1 || !areFinite(affine.scale) ||
        !areFinite(affine.shift))
        return false;
    const auto rows = static_cast<std::size_t>(weights->dims[0]);
    const auto columns = static_cast<std::size_t>(weights->dims[1]);
    const auto groups = static_cast<std::size_t>(rewriter.attribute<std::int64_t>(id, "group", 1));
    const std::size_t row = elementCount(*weights).value_or(0) / rows;
    const bool runsAcross =
        isTransposed || (isGemm && rewriter.attribute<std::int64_t>(id, "transB") == 0);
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
    if (affine.scale != Reals{1}) {
        std::optional<Tensor> product = scaled(*weights, factorAt);
        if (!product)
            return false;
        rewriter.setInput(id, 1, std::move(*product));
    }
    if (!bias && affine.shift == Reals{0})
        return true;
    const Reals old = bias ? orRefuse(realsOf(*bias)) : Reals{0};
    Reals shifted(runsAcross ? columns * groups : rows);
    for (std::size_t channel = 0; channel < shifted.size(); ++channel)
        shifted[channel] =
            cyclic(old, channel) * cyclic(affine.scale, channel) + cyclic(affine.shift, channel);
    Tensor tensor = tensorOfReals(weights->dtype, {std::ssize(shifted)}, shifted);
    if (bias) {
        rewriter.setInput(id, 2, std::move(tensor));
    } else {
        const ValueId added =
            rewriter.addConstant(id, rewriter.model().nameOf(id) + "_bias", std::move(tensor));
        rewriter.replace(id, layer.opType, {layer.input(0), rewriter.node(id).input(1), added},
                         layer.attributes);
    }
    return true;
}

bool foldIntoLayer(Rewriter& rewriter, NodeId id)
{
    for (const std::size_t data : {0UZ, 1UZ}) {
        const ValueId value = rewriter.node(id).input(data);
        if (!rewriter.hasOneReader(value) || !rewriter.producer(value))
            continue;
        const std::optional<Affine> affine = affineOf(rewriter, id, data);
        if (affine && applyToLayer(rewriter, rewriter.producer(value), *affine))
            return rewriter.bypass(id, value);
    }
    return false;
}

/// The constants to multiply, so that a value is multiplied; none where there are no such.
std::vector<Use> constantsScaling(const Rewriter& graph, ValueId value, int depth)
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
bool hangsOnLastDigit(const Rewriter& graph, Use use)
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

/// Follows a value through the arithmetic that hands its digits on.
bool isRoundedLater(const Rewriter& graph, ValueId start)
{
    std::unordered_set<ValueId> seen{start};
    for (std::vector open{start}; !open.empty();) {
        const ValueId value = open.back();
        open.pop_back();
        if (graph.isOutput(value) && graph.model().values[value].graph != Model::mainGraph)
            return true;
        for (const Use& use : graph.uses(value)) {
            if (hangsOnLastDigit(graph, use))
                return true;
            const Node& reader = graph.node(use.node);
            const bool handsOn = graph.traits(use.node).floats != FloatRole::Tolerant ||
                                 reader.is("Cast") || reader.is("Relu");
            for (const ValueId output : reader.outputs) {
                if (handsOn && isFloat(graph.type(output).dtype) && seen.insert(output).second)
                    open.push_back(output);
            }
        }
    }
    return false;
}

/// False, with nothing changed, where one of the constants cannot take the factor.
bool scaleConstants(Rewriter& rewriter, std::span<const Use> uses, double factor)
{
    std::vector<Tensor> products;
    for (const auto [reader, input] : uses) {
        const Tensor old = ownWeights(rewriter, rewriter.node(reader).input(input)).value();
        std::optional<Tensor> product = scaled(old, [&](std::size_t) { return factor; });
        if (!product)
            return false;
        products.push_back(std::move(*product));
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
        if (!uses.empty() && !isRoundedLater(rewriter, node.output(0)) &&
            scaleConstants(rewriter, uses, factor))
            return rewriter.bypass(id, value);
    }
    return false;
}

bool foldPadding(Rewriter& rewriter, NodeId id)
{
    const NodeId pad = rewriter.producerIf(rewriter.node(id).input(0), "Pad");
    if (!pad || rewriter.attribute<std::string>(pad, "mode") != "constant" ||
        rewriter.attribute<std::string>(id, "auto_pad") != "NOTSET")
        return false;
    const Node padding = rewriter.node(pad);
    const Integers amounts = padding.input(1)
                                 ? rewriter.integers(padding.input(1)).value_or(Integers{})
                                 : rewriter.attribute<Integers>(pad, "pads");
    const std::size_t rank = amounts.size() / 2;
    if (rank < 3 || padding.input(3) || rewriter.attribute<float>(pad, "value") != 0 ||
        (padding.input(2) && rewriter.scalar(padding.input(2)) != 0.0))
        return false;
    Integers pads = rewriter.attribute(id, "pads", Integers(2 * (rank - 2)));
    for (std::size_t place = 0; place < amounts.size(); ++place) {
        if (amounts[place] < 0 || (place % rank < 2 && amounts[place] != 0))
            return false;
        if (place % rank >= 2)
            pads.at(place / rank * (rank - 2) + place % rank - 2) += amounts[place];
    }
    std::vector<Attribute> attributes = rewriter.node(id).attributes;
    std::erase_if(attributes, [](const Attribute& each) { return each.name == "pads"; });
    attributes.push_back(Attribute::of("pads", std::move(pads)));
    rewriter.setAttributes(id, std::move(attributes));
    rewriter.setInput(id, 0, padding.input(0));
    return true;
}

bool makeGemm(Rewriter& rewriter, NodeId id)
{
    for (const std::size_t data : {0UZ, 1UZ}) {
        const ValueId value = rewriter.node(id).input(data);
        const ValueId bias = rewriter.node(id).input(1 - data);
        const NodeId product = rewriter.producerIf(value, "MatMul");
        const Type& result = rewriter.type(value);
        if (!product || !rewriter.hasOneReader(value) || result.dtype != DType::Float32 ||
            rewriter.op(id)->opset < 7 || !byChannel(rewriter, bias, result))
            continue;
        const std::vector<ValueId> factors = rewriter.node(product).inputs;
        if (rewriter.type(factors[0]).rank() == 2 && rewriter.type(factors[1]).rank() == 2) {
            rewriter.replace(id, "Gemm", {factors[0], factors[1], bias});
            return true;
        }
    }
    return false;
}

} // namespace

std::vector<Pattern> weightPatterns()
{
    return {
        patternAt({"BatchNormalization"},
                  {"fold batch normalization", "goes into the weights of the layer before it",
                   foldIntoLayer}),
        patternAt(
            {"Mul", "Div", "Add", "Sub"},
            {"fold scale or bias", "goes into the weights of the layer before it", foldIntoLayer}),
        patternAt({"Mul", "Div"},
                  {"fold factor", "multiplies by one number, which goes into earlier weights",
                   foldFactor}),
        patternAt({"Conv"}, {"fold padding", "takes over the padding before it", foldPadding}),
        patternAt({"Add"}, {"make gemm", "becomes a Gemm, with the MatMul before it", makeGemm})};
}

} // namespace fixpoint
