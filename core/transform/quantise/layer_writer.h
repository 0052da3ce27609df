#pragma once

#include "core/transform/quantise/rungs.h"

namespace fixpoint {

/// Puts quantised layers into a draft. Each reader keeps its id, its name and its output.
class LayerWriter {
public:
    /// The draft must be settled.
    LayerWriter(Draft& draft, const Activations& activations);

    /// The readers may be copies of the layer's own.
    void write(const Layer& layer, const Rung& rung, std::span<const Reader> readers);
    /// What comes of a value through QuantizeLinear and DequantizeLinear, for nodes of that graph.
    ValueId requantised(ValueId value, const ActivationScale& scale, GraphId graph);
    /// A static layer will read the value as it is.
    void leaveAsItIs(ValueId value) { untouched_.insert(value); }

private:
    struct Stored;

    ValueId add(GraphId graph, const std::string& name, std::string_view opType,
                std::vector<ValueId> inputs, std::vector<Attribute> attributes = {},
                ValueId output = {});
    ValueId toFloat(GraphId graph, const std::string& name, ValueId value);
    ValueId addScales(const Stored& stored, std::vector<std::int64_t> dims);
    ValueId zerosOfInt8(Index count);
    /// Makes the node another operator, which computes a part of its old result. Returns that part.
    ValueId becomeFirstOf(NodeId id, Node replacement, bool isLast);
    void writeProduct(NodeId id, Node replacement,
                      const std::function<ValueId(ValueId part, ValueId result)>& finish = {});

    void writeBlocks(const Stored& stored, std::span<const Reader> readers);
    void writeDynamic(const Stored& stored, std::span<const Reader> readers);
    void writeStatic(const Stored& stored, std::span<const Reader> readers);
    void writeStored(const Stored& stored, std::span<const Reader> readers);
    void connectWeights(const Reader& reader, ValueId weights);

    Draft& draft_;
    const Activations& activations_;
    std::unordered_set<ValueId> untouched_;
    std::map<std::pair<ValueId, GraphId>, ValueId> requantised_;
    /// The codes, the scale and the zero point.
    std::map<std::pair<ValueId, GraphId>, std::vector<ValueId>> dynamic_;
    std::map<Index, ValueId> zeros_;
};

} // namespace fixpoint
