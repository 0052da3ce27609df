#pragma once

#include "core/ir/tensor.h"

// Single tensors in files: NumPy's .npy, and .pb for a TensorProto.

namespace fixpoint {

/// The ending says which format it is.
Result<Tensor> loadTensor(const std::filesystem::path& path);
/// An error is a clause that starts with "it".
Result<Tensor> decodeNpy(const Bytes& bytes);
Result<std::string> encodeNpy(const Tensor& tensor);
Result<> saveNpy(const Tensor& tensor, const std::filesystem::path& path);

} // namespace fixpoint
