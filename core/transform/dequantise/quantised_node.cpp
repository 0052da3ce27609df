#include "core/transform/dequantise/quantised_node.h"

#include "core/infer/types/callee.h"
#include "core/ir/attribute_lookup.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_parts.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

using Reals = std::vector<double>;

std::int64_t integerOf(const Node& node, std::string_view name, std::int64_t fallback)
{
    return attributeOr(node.attributes, name, fallback);
}

/// Also behind a Cast or, with its old shape, a Reshape.
std::optional<Tensor> constantAt(const ModelIndex& index, ValueId value)
{
    if (!value)
        return std::nullopt;
    const NodeId producer = index.definition(value).producer;
    const Node* node = producer ? &index.model().nodes[producer] : nullptr;
    const bool passes = node && node->input(0) && (node->is("Cast") || node->is("Reshape"));
    std::optional<Tensor> stored = storedTensor(index, passes ? node->input(0) : value);
    if (!stored || !passes || !node->is("Cast"))
        return stored;
    return orRefuse(castTensor(*stored, static_cast<DType>(integerOf(*node, "to", 1))));
}

double meanMagnitudeOf(const Reals& reals)
{
    double sum = 0;
    for (const double real : reals)
        sum += std::abs(real);
    return sum / static_cast<double>(std::max<std::size_t>(reals.size(), 1));
}

/// An operator on coded values. Each such input is followed by its scale and its zero point.
struct CodedOperator {
    std::string_view name;
    std::string_view floatName;
    std::vector<std::size_t> inputs;
    std::size_t resultScale = 0;
    std::optional<std::size_t> bias;
};

const CodedOperator* codedOperatorOf(const Node& node)
{
    static const std::vector<CodedOperator> all{
        {"QLinearConv", "Conv", {0, 3}, 6, 8},
        {"QLinearMatMul", "MatMul", {0, 3}, 6},
        {"QGemm", "Gemm", {0, 3}, 7, 6},
        {"QLinearAdd", "Add", {0, 3}, 6},
        {"QLinearMul", "Mul", {0, 3}, 6},
        {"QLinearWhere", "Where", {1, 4}, 7},
        {"QLinearConcat", "Concat", {}, 0},
        {"QLinearSigmoid", "Sigmoid", {0}, 3},
        {"QLinearLeakyRelu", "LeakyRelu", {0}, 3},
        {"QLinearSoftmax", "Softmax", {0}, 3},
        {"QLinearAveragePool", "AveragePool", {0}, 3},
        {"QLinearGlobalAveragePool", "GlobalAveragePool", {0}, 3}};
    const auto found = std::ranges::find(all, node.opType, &CodedOperator::name);
    return found == all.end() || integerOf(node, "channels_last", 0) != 0 ? nullptr : &*found;
}

FloatInput inputFor(const ModelIndex& index, const CodedValue& value)
{
    if (std::optional<DecodedWeights> weights = decoded(index, value))
        return std::move(*weights);
    return value;
}

/// Its scale is that of the input times that of the weights.
std::optional<DecodedWeights> decodedBias(const ModelIndex& index, const Node& node,
                                          std::size_t input)
{
    std::optional<DecodedWeights> bias = decoded(index, {node.input(input), node.input(4), {}, -1});
    const std::optional<Tensor> inputScale = constantAt(index, node.input(1));
    if (!bias || !inputScale)
        return std::nullopt;
    const double factor = orRefuse(realsOf(*inputScale)).at(0) *
                          (node.attribute("alpha") ? *node.attribute("alpha")->get<float>() : 1);
    Reals reals = orRefuse(realsOf(bias->tensor));
    for (double& real : reals)
        real *= factor;
    bias->tensor = tensorOfReals(bias->tensor.dtype, bias->tensor.dims, reals);
    return bias;
}

std::optional<FloatForm> formOfCoded(const ModelIndex& index, const Node& node,
                                     const CodedOperator& op)
{
    FloatForm form{std::string(op.floatName), node.attributes};
    std::erase_if(form.attributes, [](const Attribute& each) {
        return each.name == "channels_last" || each.name == "opset";
    });
    std::vector<std::size_t> inputs = op.inputs;
    for (std::size_t input = 2; op.inputs.empty() && input < node.inputs.size(); input += 3)
        inputs.push_back(input);
    if (op.floatName == "Where")
        form.inputs.emplace_back(node.input(0));
    const std::int64_t axis = op.floatName == "Conv" || integerOf(node, "transB", 0) != 0 ? 0 : -1;
    for (const std::size_t input : inputs)
        form.inputs.push_back(inputFor(
            index, {node.input(input), node.input(input + 1), node.input(input + 2), axis}));
    if (op.bias && node.input(*op.bias)) {
        std::optional<DecodedWeights> bias = decodedBias(index, node, *op.bias);
        if (!bias)
            return std::nullopt;
        form.inputs.emplace_back(std::move(*bias));
    }
    form.result = node.output(0);
    if (node.input(op.resultScale))
        form.coding = {form.result, node.input(op.resultScale), node.input(op.resultScale + 1)};
    return form;
}

NodeId soleReaderOf(const ModelIndex& index, ValueId value)
{
    return value && index.uses(value).size() == 1 && !index.definition(value).isOutput
               ? index.uses(value)[0].node
               : NodeId{};
}

const Node* producerIf(const ModelIndex& index, ValueId value, std::string_view opType)
{
    const NodeId producer = value ? index.definition(value).producer : NodeId{};
    return producer && index.model().nodes[producer].is(opType) ? &index.model().nodes[producer]
                                                                : nullptr;
}

/// The floats themselves, where they are quantised in each run.
FloatInput operandFor(const ModelIndex& index, const CodedValue& value)
{
    const Node* source = producerIf(index, value.codes, "DynamicQuantizeLinear");
    return source && source->output(1) == value.scale ? source->input(0) : inputFor(index, value);
}

/// MatMulInteger or ConvInteger, a Cast, and a Mul by the product of both scales.
std::optional<FloatForm> formOfIntegerProduct(const ModelIndex& index, const Node& node)
{
    const Model& model = index.model();
    const NodeId cast = soleReaderOf(index, node.output(0));
    const NodeId scaling = cast && model.nodes[cast].is("Cast")
                               ? soleReaderOf(index, model.nodes[cast].output(0))
                               : NodeId{};
    if (!scaling || !model.nodes[scaling].is("Mul"))
        return std::nullopt;
    const Node& last = model.nodes[scaling];
    const Node* both =
        producerIf(index, last.input(last.input(0) == model.nodes[cast].output(0) ? 1 : 0), "Mul");
    const Node* dynamic = producerIf(index, node.input(0), "DynamicQuantizeLinear");
    if (!both || !dynamic || !std::ranges::contains(both->inputs, dynamic->output(1)))
        return std::nullopt;
    const bool convolves = node.is("ConvInteger");
    const CodedValue second{node.input(1),
                            both->input(both->input(0) == dynamic->output(1) ? 1 : 0),
                            node.input(3), convolves ? 0 : -1};
    return FloatForm{.opType = convolves ? "Conv" : "MatMul",
                     .attributes = node.attributes,
                     .inputs = {dynamic->input(0), operandFor(index, second)},
                     .result = last.output(0),
                     .scalingNodes = {cast, scaling}};
}

/// Of MatMulNBits and GatherBlockQuantized: a row of bytes for each row of `columns` weights.
std::optional<DecodedWeights> unpacked(const ModelIndex& index, const Node& node, std::size_t input,
                                       std::int64_t columns)
{
    const std::optional<Tensor> codes = constantAt(index, node.input(input));
    const std::optional<Tensor> scales = constantAt(index, node.input(2));
    const std::optional<Tensor> zeros = constantAt(index, node.input(3));
    if (!codes || !scales || codes->dtype != DType::UInt8 || elementCount(*codes) == 0 ||
        (node.input(3) && !zeros))
        return std::nullopt;
    const auto bits = static_cast<std::size_t>(integerOf(node, "bits", 4));
    const auto blockSize = static_cast<std::size_t>(integerOf(node, "block_size", 128));
    const auto rows = static_cast<std::size_t>(codes->dims[0]);
    const auto codeAt = [&](const std::string& bytes, std::size_t row, std::size_t column) {
        const auto byte =
            static_cast<unsigned char>(bytes.at(row * (bytes.size() / rows) + column * bits / 8));
        return static_cast<double>(byte >> (column * bits % 8) & ((1U << bits) - 1));
    };
    const std::string bytes = orRefuse(rawData(*codes));
    const Reals steps = orRefuse(realsOf(*scales));
    const bool hasPackedZeros = zeros && zeros->dtype == DType::UInt8;
    const std::string packedZeros = hasPackedZeros ? orRefuse(rawData(*zeros)) : "";
    const Reals realZeros = zeros && !hasPackedZeros ? orRefuse(realsOf(*zeros))
                                                     : Reals(steps.size(), 1U << (bits - 1));
    Reals reals;
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t column = 0; std::cmp_less(column, columns); ++column) {
            const std::size_t block = row * (steps.size() / rows) + column / blockSize;
            const double zero =
                hasPackedZeros ? codeAt(packedZeros, row, column / blockSize) : realZeros.at(block);
            reals.push_back((codeAt(bytes, row, column) - zero) * steps.at(block));
        }
    }
    return DecodedWeights{tensorOfReals(scales->dtype, {codes->dims[0], columns}, reals),
                          meanMagnitudeOf(steps), static_cast<int>(bits), 1};
}

std::optional<FloatForm> formOfPackedProduct(const ModelIndex& index, const Node& node)
{
    constexpr std::size_t groupIndices = 4;
    std::optional<DecodedWeights> weights =
        node.input(groupIndices) ? std::nullopt : unpacked(index, node, 1, integerOf(node, "K", 0));
    if (!weights)
        return std::nullopt;
    weights->tensor = turnedMatrix(weights->tensor);
    return FloatForm{.opType = "MatMul",
                     .inputs = {node.input(0), std::move(*weights)},
                     .bias = node.input(5),
                     .result = node.output(0)};
}

std::optional<FloatForm> formOfPackedLookup(const ModelIndex& index, const Node& node)
{
    const std::optional<Tensor> codes = constantAt(index, node.input(0));
    if (!codes)
        return std::nullopt;
    std::optional<DecodedWeights> table;
    if (codes->dtype != DType::UInt8)
        table = decoded(index,
                        {node.input(0), node.input(2), node.input(3),
                         integerOf(node, "quantize_axis", 1), integerOf(node, "block_size", 128)});
    else if (codes->dims.size() == 2)
        table = unpacked(index, node, 0, codes->dims[1] * 8 / integerOf(node, "bits", 4));
    if (!table)
        return std::nullopt;
    return FloatForm{.opType = "Gather",
                     .attributes = {Attribute::of("axis", integerOf(node, "gather_axis", 0))},
                     .inputs = {std::move(*table), node.input(1)},
                     .result = node.output(0)};
}

/// A Gather from a coded table, whose rows a DequantizeLinear with one scale then reads.
std::optional<FloatForm> formOfCodedLookup(const ModelIndex& index, const Node& node)
{
    const NodeId reader = soleReaderOf(index, node.output(0));
    if (!reader || index.model().nodes[reader].opType != "DequantizeLinear")
        return std::nullopt;
    CodedValue coding = codingOf(index.model().nodes[reader]);
    coding.codes = node.input(0);
    const std::optional<Tensor> scale = constantAt(index, coding.scale);
    std::optional<DecodedWeights> table =
        scale && elementCount(*scale) == 1 ? decoded(index, coding) : std::nullopt;
    if (!table)
        return std::nullopt;
    return FloatForm{.opType = "Gather",
                     .attributes = node.attributes,
                     .inputs = {std::move(*table), node.input(1)},
                     .result = index.model().nodes[reader].output(0),
                     .scalingNodes = {reader}};
}

/// A float operator whose weights come through a DequantizeLinear.
std::optional<FloatForm> formWithCodedWeights(const ModelIndex& index, const Node& node)
{
    FloatForm form{.opType = node.opType, .attributes = node.attributes, .result = node.output(0)};
    for (const ValueId input : node.inputs) {
        const NodeId producer = input ? index.definition(input).producer : NodeId{};
        const bool isCoded = producer && index.model().nodes[producer].opType == "DequantizeLinear";
        std::optional<DecodedWeights> weights =
            isCoded ? decoded(index, codingOf(index.model().nodes[producer])) : std::nullopt;
        form.inputs.push_back(weights ? FloatInput(std::move(*weights)) : input);
    }
    const auto areWeights = [](const FloatInput& input) {
        return std::holds_alternative<DecodedWeights>(input);
    };
    return std::ranges::any_of(form.inputs, areWeights) ? std::optional(std::move(form))
                                                        : std::nullopt;
}

} // namespace

std::optional<int> bitsOfWeights(const ModelIndex& index, NodeId id)
{
    const Node& node = index.model().nodes[id];
    if (node.opType == "MatMulNBits" || node.opType == "GatherBlockQuantized")
        return static_cast<int>(integerOf(node, "bits", 4));
    const bool isCoded =
        node.opType == "QLinearConv" || node.opType == "QLinearMatMul" || node.opType == "QGemm";
    if (!isCoded && !node.is("Gather") &&
        builtInOperators().purposeOf(node.domain, node.opType) != Purpose::Layer)
        return std::nullopt;
    ValueId value = node.input(isCoded ? 3 : node.is("Gather") ? 0 : 1);
    for (int step = 0; value && step < 4; ++step) {
        if (const std::optional<Tensor> tensor = storedTensor(index, value))
            return bitWidth(tensor->dtype) <= 8 && tensor->dims.size() > 1
                       ? std::optional(bitWidth(tensor->dtype))
                       : std::nullopt;
        const NodeId producer = index.definition(value).producer;
        const Node* source = producer ? &index.model().nodes[producer] : nullptr;
        const bool decodes = source && (requantizes(*source) || source->is("Mul") ||
                                        source->is("Cast") || source->is("Transpose"));
        value = decodes ? source->input(0) : ValueId{};
    }
    return std::nullopt;
}

Tensor turnedMatrix(const Tensor& matrix)
{
    return orRefuse(castTensor(orRefuse(transposed(matrix, std::array{1UZ, 0UZ})), matrix.dtype));
}

CodedValue codingOf(const Node& node)
{
    return {node.opType == "QuantizeLinear" ? node.output(0) : node.input(0), node.input(1),
            node.input(2), integerOf(node, "axis", 1), integerOf(node, "block_size", 0)};
}

std::optional<DecodedWeights> decoded(const ModelIndex& index, const CodedValue& value)
{
    const std::optional<Tensor> codes =
        value.codes ? storedTensor(index, value.codes) : std::nullopt;
    const std::optional<Tensor> scales = constantAt(index, value.scale);
    const std::optional<Tensor> zeros = constantAt(index, value.zero);
    if (!codes || !scales || (value.zero && !zeros) || elementCount(*scales) == 0)
        return std::nullopt;
    const Reals steps = orRefuse(realsOf(*scales));
    const Reals offsets = zeros ? orRefuse(realsOf(*zeros)) : Reals{0};
    DecodedWeights weights{.step = meanMagnitudeOf(steps), .bits = bitWidth(codes->dtype)};
    std::size_t length = 1;
    std::size_t inner = 1;
    if (const std::int64_t rank = std::ssize(codes->dims); steps.size() > 1 && rank > 0) {
        weights.scaledAxis = (value.axis % rank + rank) % rank;
        length =
            static_cast<std::size_t>(codes->dims[static_cast<std::size_t>(*weights.scaledAxis)]);
        for (const std::int64_t size : codes->dims | std::views::drop(*weights.scaledAxis + 1))
            inner *= static_cast<std::size_t>(size);
    }
    const auto block = static_cast<std::size_t>(value.blockSize);
    Reals reals = orRefuse(realsOf(*codes));
    for (std::size_t place = 0; place < reals.size(); ++place) {
        const std::size_t along = place / inner % length;
        const std::size_t own =
            block == 0 ? along
                       : (place / inner / length * ((length + block - 1) / block) + along / block) *
                                 inner +
                             place % inner;
        reals[place] = (reals[place] - offsets[own % offsets.size()]) * steps[own % steps.size()];
    }
    weights.tensor = tensorOfReals(scales->dtype, codes->dims, reals);
    if (std::ranges::min(steps) == std::ranges::max(steps))
        weights.scaledAxis.reset();
    return weights;
}

std::optional<FloatForm> floatFormOf(const ModelIndex& index, NodeId id)
{
    const Node& node = index.model().nodes[id];
    const bool isStandard = canonicalDomain(node.domain).empty();
    if ((!isStandard && node.domain != "com.microsoft") || !node.output(0) || requantizes(node))
        return std::nullopt;
    if (const CodedOperator* op = codedOperatorOf(node))
        return formOfCoded(index, node, *op);
    if (node.is("MatMulInteger") || node.is("ConvInteger"))
        return formOfIntegerProduct(index, node);
    if (node.opType == "MatMulNBits")
        return formOfPackedProduct(index, node);
    if (node.opType == "GatherBlockQuantized")
        return formOfPackedLookup(index, node);
    if (node.opType == "DynamicQuantizeMatMul")
        return FloatForm{.opType = "MatMul",
                         .inputs = {node.input(0), inputFor(index, {node.input(1), node.input(2),
                                                                    node.input(3), -1})},
                         .bias = node.input(4),
                         .result = node.output(0)};
    if (node.opType == "MatMulIntegerToFloat")
        return FloatForm{
            .opType = "MatMul",
            .inputs = {operandFor(index, {node.input(0), node.input(2), node.input(4)}),
                       operandFor(index, {node.input(1), node.input(3), node.input(5), -1})},
            .bias = node.input(6),
            .result = node.output(0)};
    if (std::optional<FloatForm> form =
            node.is("Gather") ? formOfCodedLookup(index, node) : std::nullopt)
        return form;
    return isStandard && node.outputs.size() == 1 && !hasBodies(node.attributes)
               ? formWithCodedWeights(index, node)
               : std::nullopt;
}

} // namespace fixpoint
