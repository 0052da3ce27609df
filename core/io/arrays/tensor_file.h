#pragma once

#include "core/ir/model.h"

// Single tensors in files: NumPy's .npy, and .pb for a TensorProto.

namespace fixpoint {

/// The ending says which format it is.
Result<Tensor> loadTensor(const std::filesystem::path& path);
/// An error is a clause that starts with "it".
Result<Tensor> decodeNpy(const Bytes& bytes);
/// An element type that NumPy lacks becomes the next wider one, which holds the same numbers.
Result<std::string> encodeNpy(const Tensor& tensor);
/// `source` is for the guard of core/io/output_guard.h.
Result<> saveNpy(const Tensor& tensor, const std::filesystem::path& path,
                 const ModelSource& source);

} // namespace fixpoint
