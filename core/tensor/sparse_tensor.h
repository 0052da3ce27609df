#pragma once

#include "core/ir/tensor.h"

namespace fixpoint {

/// `positions` says where each of the values lies, in row-major order.
Result<Tensor> sparseTensor(Tensor values, std::vector<std::int64_t> dims,
                            std::span<const std::int64_t> positions);
Result<std::vector<std::int64_t>> positionsOf(const Tensor& sparse);
/// Keeps the elements that are not zero.
Result<Tensor> asSparse(const Tensor& dense);

/// What a user gets to edit of any tensor. That is all its elements or, of a sparse one that cannot
/// be spelled out, only the stored ones.
Tensor elementsOf(const Tensor& tensor);
/// The tensor with other elements, and as sparse or dense as it was.
Result<Tensor> withElements(const Tensor& tensor, Tensor elements);

} // namespace fixpoint
