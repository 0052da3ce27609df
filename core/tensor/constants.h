#pragma once

#include "core/ir/model_index.h"

namespace fixpoint {

/// The tensor of an initializer or a Constant node, in whichever attribute that holds it.
std::optional<Tensor> storedTensor(const ModelIndex& index, ValueId value);

/// The tensor of a Constant node; nothing for any other.
std::optional<Tensor> constantOf(const Node& node);

/// What a Constant node holds the tensor in.
Attribute constantAttribute(Tensor tensor);

/// The tensor that a number, a string or a list of them stands for.
std::optional<Tensor> attributeAsTensor(const Attribute& attribute);

/// The same numbers in another element type. Floats saturate, and never vanish to zero.
Result<Tensor> castTensor(const Tensor& tensor, DType dtype);

} // namespace fixpoint
