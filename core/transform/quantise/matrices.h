#pragma once

#include "core/tensor/tensor_data.h"

#include <Eigen/Core>

namespace fixpoint {

/// Column by column in memory. A layer's weights have a row for each output channel, and a column
/// for each input that a channel sums over.
using Matrix = Eigen::MatrixXf;
using Floats = Eigen::ArrayXf;
using Eigen::Index;

/// Of a float32 tensor. Throws a Refusal where it cannot be read.
Floats floatsOf(const Tensor& tensor);

/// Of any dense Eigen object, in the order of its memory.
template <class Dense>
Tensor tensorOf(DType dtype, std::vector<std::int64_t> dims, const Dense& elements)
{
    const auto& stored = elements.eval();
    const std::span bytes =
        std::as_bytes(std::span(stored.data(), static_cast<std::size_t>(stored.size())));
    return tensorOfRaw(dtype, std::move(dims),
                       std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

/// The element that this share of all are below.
float quantileOf(Floats elements, double share);

} // namespace fixpoint
