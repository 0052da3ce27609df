#pragma once

#include "core/ir/model_index.h"

// What the operators of quantised models stand for, whoever has written them.

namespace fixpoint {

/// Integers, with what turns them into real numbers.
struct CodedValue {
    ValueId codes;
    ValueId scale;
    ValueId zero;
    /// Along which the scales lie, if there are several.
    std::int64_t axis = 0;
    std::int64_t blockSize = 0;
};

/// Stored weights, as the numbers that they stand for.
struct DecodedWeights {
    Tensor tensor;
    /// The mean distance between two neighbouring codes.
    double step = 0;
    int bits = 8;
    /// Nothing where one scale serves all.
    std::optional<std::int64_t> scaledAxis;
};

/// An input of the float operator: a value as it is, coded integers, or weights.
using FloatInput = std::variant<ValueId, CodedValue, DecodedWeights>;

/// The float operator that a node stands for.
struct FloatForm {
    std::string opType;
    std::vector<Attribute> attributes;
    std::vector<FloatInput> inputs;
    /// Added to the result, where the operator has no input for it.
    ValueId bias;
    /// The node's output, or that of the nodes after it which only scale it.
    ValueId result;
    std::vector<NodeId> scalingNodes;
    /// Where the result is coded.
    std::optional<CodedValue> coding;
};

/// Nothing for a node that is float already, and for a form that is not known.
std::optional<FloatForm> floatFormOf(const ModelIndex& index, NodeId id);

/// The bits in which a layer's weights are stored, without reading them. Nothing for floats.
std::optional<int> bitsOfWeights(const ModelIndex& index, NodeId id);

Tensor turnedMatrix(const Tensor& matrix);

/// Of a QuantizeLinear's output, or a DequantizeLinear's input.
CodedValue codingOf(const Node& node);
/// Nothing unless all its parts are stored.
std::optional<DecodedWeights> decoded(const ModelIndex& index, const CodedValue& value);

} // namespace fixpoint
