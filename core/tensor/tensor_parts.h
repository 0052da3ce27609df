#pragma once

#include "core/ir/tensor.h"

// Tensors that are made of the elements of others. The results hold float64.

namespace fixpoint {

/// A slice as NumPy writes it, such as "0, :, 2:10". Axes that it leaves out stay whole.
Result<Tensor> sliceOf(const Tensor& tensor, std::string_view slice);

/// As Transpose does it.
Result<Tensor> transposed(const Tensor& tensor, std::span<const std::size_t> perm);

/// `a` less `b`, in the shape of `a`.
Result<Tensor> subtracted(const Tensor& a, const Tensor& b);

} // namespace fixpoint
