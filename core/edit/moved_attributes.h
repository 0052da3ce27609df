#pragma once

#include "core/ops/registry.h"

// Parameters that are an attribute in one opset and an input in another.

namespace fixpoint {

/// The input that takes the place of an attribute which the signature does not have.
std::optional<std::size_t> inputForAttribute(const Signature& signature, std::string_view name);
/// The attribute of `signature` that takes the place of another opset's input.
const AttributeSpec* attributeForInput(const Signature& signature, const Formal& input);

/// `dataType` is the element type of the node's first input.
std::optional<Tensor> attributeAsInput(const Attribute& attribute, const Operator& op,
                                       std::size_t input, DType dataType);
/// Nothing where the attribute cannot hold the same numbers.
std::optional<Attribute> inputAsAttribute(const Tensor& tensor, const AttributeSpec& spec);

} // namespace fixpoint
