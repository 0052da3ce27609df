#pragma once

#include "core/ir/tensor.h"

// The elements of dense tensors, as users read and type them.

namespace fixpoint {

/// "[1, -1, 64]" or, for a scalar, "0.5". All elements are in one flat list.
Result<std::string> tensorText(const Tensor& tensor);

/// Reads what `tensorText` writes, or "[[1, 2], [3, 4]]", or "int32[2, 2] = 1, 2, 3, 4", where one
/// element fills all. Without a type, the tensor keeps
/// the element type of `like`, and its shape if the count fits. An unknown element type follows
/// from the numbers.
Result<Tensor> parseTensor(std::string_view text, const Tensor& like);

/// By its position in row-major order; "?" where it cannot be read.
std::string elementText(const Tensor& tensor, std::uint64_t position);
Result<Tensor> withElement(const Tensor& tensor, std::uint64_t position, std::string_view text);

} // namespace fixpoint
