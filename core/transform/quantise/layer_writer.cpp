#include "core/transform/quantise/layer_writer.h"

#include <ranges>

namespace fixpoint {
namespace {

using ByteMatrix = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic>;

constexpr const char* runtimeDomain = "com.microsoft";
/// MatMulNBits then rounds its activations to 8 bits, block by block.
constexpr std::int64_t accuracyOfInt8 = 4;

Attribute integer(const char* name, std::int64_t number)
{
    return Attribute::of(name, number);
}

/// Row by row, each filled up to `width`. Four bits go two to a byte, the first in the low half.
Tensor packed(const auto& codes, int bits, Index width)
{
    const int offset = bits == 8 ? 128 : 0;
    ByteMatrix bytes = ByteMatrix::Constant((width * bits + 7) / 8, codes.rows(),
                                            static_cast<std::uint8_t>(offset));
    for (Index row = 0; row < codes.rows(); ++row) {
        for (Index column = 0; column < codes.cols(); ++column) {
            const int code = static_cast<int>(codes(row, column)) + offset;
            if (bits == 8)
                bytes(column, row) = static_cast<std::uint8_t>(code);
            else
                bytes(column / 2, row) |= static_cast<std::uint8_t>(code << (column % 2 * 4));
        }
    }
    return tensorOf(DType::UInt8, {bytes.cols(), bytes.rows()}, bytes);
}

} // namespace

/// A layer on its way into the file.
struct LayerWriter::Stored {
    const Layer& layer;
    const Rung& rung;
    /// Those of the float weights.
    GraphId graph;
    std::string name;
};

LayerWriter::LayerWriter(Draft& draft, const Activations& activations)
    : draft_(draft), activations_(activations)
{
}

void LayerWriter::write(const Layer& layer, const Rung& rung, std::span<const Reader> readers)
{
    const Stored stored{layer, rung, draft_.model().values[layer.value].graph,
                        draft_.nameOf(layer.value)};
    switch (rung.scheme) {
    case Scheme::Blocks4:
    case Scheme::Blocks8:
        return writeBlocks(stored, readers);
    case Scheme::Dynamic8:
        return writeDynamic(stored, readers);
    case Scheme::Static8:
        return writeStatic(stored, readers);
    case Scheme::Stored8:
        return writeStored(stored, readers);
    case Scheme::Float:
        return;
    }
}

ValueId LayerWriter::add(GraphId graph, const std::string& name, std::string_view opType,
                         std::vector<ValueId> inputs, std::vector<Attribute> attributes,
                         ValueId output)
{
    if (!output)
        output = draft_.addValue(graph, name);
    draft_.addNode({.name = name,
                    .opType = std::string(opType),
                    .inputs = std::move(inputs),
                    .outputs = {output},
                    .attributes = std::move(attributes),
                    .graph = graph});
    return output;
}

ValueId LayerWriter::toFloat(GraphId graph, const std::string& name, ValueId value)
{
    return add(graph, name, "Cast", {value}, {integer("to", std::to_underlying(DType::Float32))});
}

ValueId LayerWriter::addScales(const Stored& stored, std::vector<std::int64_t> dims)
{
    const Eigen::ArrayXXf byRow = stored.rung.grid.scales.transpose();
    if (!stored.rung.grid.hasHalfScales)
        return draft_.addConstant(stored.graph, stored.name + "_scale",
                                  tensorOf(DType::Float32, std::move(dims), byRow));
    const ValueId halves =
        draft_.addConstant(stored.graph, stored.name + "_scale16",
                           tensorOf(DType::Float16, std::move(dims), byRow.cast<Eigen::half>()));
    return toFloat(stored.graph, stored.name + "_scale", halves);
}

ValueId LayerWriter::zerosOfInt8(Index count)
{
    ValueId& zeros = zeros_[count];
    if (!zeros)
        zeros = draft_.addConstant(Model::mainGraph, fmt::format("zero_points_{}", count),
                                   tensorOf(DType::Int8, {count}, Codes::Zero(count, 1)));
    return zeros;
}

ValueId LayerWriter::becomeFirstOf(NodeId id, Node replacement, bool isLast)
{
    const Node old = draft_.model().nodes[id];
    replacement.name = old.name;
    replacement.graph = old.graph;
    replacement.otherFields = old.otherFields;
    replacement.outputs = {isLast ? old.output(0)
                                  : draft_.addValue(old.graph, draft_.model().nameOf(id) + "_raw")};
    draft_.importDomain(old.graph, replacement.domain);
    return (draft_.rewire(id) = std::move(replacement)).outputs[0];
}

/// For a MatMul or a Gemm. `finish` makes the product of what the replacement gives.
void LayerWriter::writeProduct(NodeId id, Node replacement,
                               const std::function<ValueId(ValueId part, ValueId result)>& finish)
{
    const Node old = draft_.model().nodes[id];
    const std::string name = draft_.model().nameOf(id);
    const ValueId bias = old.input(2);
    ValueId product = becomeFirstOf(id, std::move(replacement), !bias && !finish);
    if (finish)
        product = finish(product, bias ? ValueId{} : old.output(0));
    if (bias)
        add(old.graph, name + "_bias", "Add", {product, bias}, {}, old.output(0));
}

void LayerWriter::writeBlocks(const Stored& stored, std::span<const Reader> readers)
{
    const Grid& grid = stored.rung.grid;
    const int bits = bitsOf(stored.rung.scheme);
    const Index rows = stored.layer.rows();
    const Index blocks = grid.scales.cols();
    const std::vector<std::int64_t> byBlock{rows, blocks, grid.blockSize * bits / 8};
    const bool isTable = stored.layer.has(LayerRole::Lookup);
    Tensor codes = packed(stored.rung.codes, bits, blocks * grid.blockSize);
    if (!isTable)
        codes.dims = byBlock;
    const ValueId weights = draft_.addConstant(
        stored.graph, fmt::format("{}_q{}", stored.name, bits), std::move(codes));
    std::vector scaleAndZero{addScales(stored, {rows, blocks})};
    if (bits == 4)
        scaleAndZero.push_back(draft_.addConstant(stored.graph, stored.name + "_zero",
                                                  packed(grid.zeros, bits, blocks)));

    for (const Reader& reader : readers) {
        const Node old = draft_.model().nodes[reader.node];
        Node node{.domain = runtimeDomain,
                  .attributes = {integer("bits", bits), integer("block_size", grid.blockSize)}};
        if (reader.role == LayerRole::Lookup) {
            node.opType = "GatherBlockQuantized";
            node.inputs = {weights, old.input(1)};
            node.inputs.append_range(scaleAndZero);
            becomeFirstOf(reader.node, std::move(node), true);
            continue;
        }
        node.opType = "MatMulNBits";
        node.inputs = {old.input(0), weights};
        if (isTable)
            node.inputs[1] = add(stored.graph, stored.name + "_blocks", "Reshape",
                                 {weights, draft_.addConstant(stored.graph, stored.name + "_shape",
                                                              integerVector(byBlock))});
        node.inputs.append_range(scaleAndZero);
        node.attributes.append_range(std::array{integer("K", stored.layer.columns()),
                                                integer("N", rows),
                                                integer("accuracy_level", accuracyOfInt8)});
        writeProduct(reader.node, std::move(node));
    }
}

void LayerWriter::writeDynamic(const Stored& stored, std::span<const Reader> readers)
{
    const Layer& layer = stored.layer;
    const ValueId weights = draft_.addConstant(
        stored.graph, stored.name + "_q8",
        tensorOf(DType::Int8, {layer.columns(), layer.rows()}, stored.rung.codes));
    const ValueId scales = addScales(stored, {layer.rows()});
    for (const Reader& reader : readers) {
        const Node old = draft_.model().nodes[reader.node];
        const std::string name = draft_.model().nameOf(reader.node);
        std::vector<ValueId>& input = dynamic_[{old.input(0), old.graph}];
        if (input.empty()) {
            for (const char* part : {"_in", "_in_scale", "_in_zero"})
                input.push_back(draft_.addValue(old.graph, name + part));
            draft_.addNode({.name = name + "_in",
                            .opType = "DynamicQuantizeLinear",
                            .inputs = {old.input(0)},
                            .outputs = input,
                            .graph = old.graph});
        }
        // ONNX Runtime fuses just this arrangement.
        writeProduct(
            reader.node, {.opType = "MatMulInteger", .inputs = {input[0], weights, input[2]}},
            [&](ValueId sums, ValueId result) {
                const ValueId both = add(old.graph, name + "_scale", "Mul", {input[1], scales});
                return add(old.graph, name + "_scaled", "Mul",
                           {toFloat(old.graph, name + "_float", sums), both}, {}, result);
            });
    }
}

ValueId LayerWriter::requantised(ValueId value, const ActivationScale& scale, GraphId graph)
{
    ValueId& result = requantised_[{value, graph}];
    if (result)
        return result;
    const std::string name = draft_.nameOf(value);
    const ValueId step =
        draft_.addConstant(graph, name + "_scale",
                           tensorOfReals(DType::Float32, {}, std::array<double, 1>{scale.scale}));
    const ValueId zero =
        draft_.addConstant(graph, name + "_zero",
                           tensorOfIntegers(scale.zero ? DType::UInt8 : DType::Int8, {},
                                            std::array<std::int64_t, 1>{scale.zero.value_or(0)}));
    const ValueId codes = add(graph, name + "_q", "QuantizeLinear", {value, step, zero});
    return result = add(graph, name + "_dq", "DequantizeLinear", {codes, step, zero});
}

void LayerWriter::connectWeights(const Reader& reader, ValueId weights)
{
    if (reader.transposes)
        weights = add(draft_.model().values[weights].graph, draft_.nameOf(weights) + "_turned",
                      "Transpose", {weights});
    draft_.rewire(reader.node).inputs[reader.weightInput()] = weights;
}

void LayerWriter::writeStatic(const Stored& stored, std::span<const Reader> readers)
{
    const Layer& layer = stored.layer;
    const ValueId codes = draft_.addConstant(stored.graph, stored.name + "_q8",
                                             layer.asStored(DType::Int8, stored.rung.codes));
    const ValueId scales = addScales(stored, {layer.rows()});
    for (const Reader& reader : readers) {
        const Node old = draft_.model().nodes[reader.node];
        const std::string name = draft_.model().nameOf(reader.node);
        const ActivationScale& ofInput = *activations_.scaleOf(old.input(0));
        connectWeights(reader, add(old.graph, stored.name + "_dq", "DequantizeLinear",
                                   {codes, scales, zerosOfInt8(layer.rows())},
                                   {integer("axis", layer.isStoredByRow ? 0 : 1)}));
        if (!untouched_.contains(old.input(0))) {
            const ValueId input = requantised(old.input(0), ofInput, old.graph);
            draft_.rewire(reader.node).inputs[0] = input;
        }
        // The targets that want zero points of 0 want their biases in float32.
        const std::optional<Floats> bias = integerBiasOf(layer, old, draft_.before());
        if (!bias || !ofInput.zero)
            continue;
        const Floats steps = stored.rung.grid.scales.col(0) * ofInput.scale;
        const std::vector inputs{
            draft_.addConstant(old.graph, name + "_bias_q32",
                               tensorOf(DType::Int32, {layer.rows()},
                                        (*bias / steps).rint().cast<std::int32_t>())),
            draft_.addConstant(old.graph, name + "_bias_scale",
                               tensorOf(DType::Float32, {layer.rows()}, steps))};
        const ValueId integers =
            add(old.graph, name + "_bias_dq", "DequantizeLinear", inputs, {integer("axis", 0)});
        draft_.rewire(reader.node).inputs[2] = integers;
    }
}

void LayerWriter::writeStored(const Stored& stored, std::span<const Reader> readers)
{
    const Layer& layer = stored.layer;
    const ValueId codes = draft_.addConstant(stored.graph, stored.name + "_q8",
                                             layer.asStored(DType::Int8, stored.rung.codes));
    std::vector<std::int64_t> dims(layer.isStoredByRow ? layer.tensor.dims.size() : 1, 1);
    dims[0] = layer.rows();
    const ValueId scales = addScales(stored, dims);
    ValueId whole;
    for (const Reader& reader : readers) {
        if (reader.role != LayerRole::Lookup) {
            // Runtimes fold a Cast and a Mul when they load them, and would repeat a
            // DequantizeLinear.
            if (!whole)
                whole = add(stored.graph, stored.name + "_dq", "Mul",
                            {toFloat(stored.graph, stored.name + "_float", codes), scales});
            connectWeights(reader, whole);
            continue;
        }
        const Node old = draft_.model().nodes[reader.node];
        const std::string name = draft_.model().nameOf(reader.node);
        const ValueId rows = becomeFirstOf(
            reader.node, {.opType = "Gather", .inputs = {codes, old.input(1)}}, false);
        const ValueId theirScales =
            add(old.graph, name + "_scale", "Gather", {scales, old.input(1)});
        add(old.graph, name + "_scaled", "Mul",
            {toFloat(old.graph, name + "_float", rows), theirScales}, {}, old.output(0));
    }
}

} // namespace fixpoint
