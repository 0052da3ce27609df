#pragma once

#include "core/ir/tensor.h"

// NumPy's .npz: a zip archive of named arrays.

namespace fixpoint {

Result<NamedTensors> loadNpz(const std::filesystem::path& path);
Result<> saveNpz(const NamedTensors& tensors, const std::filesystem::path& path);

} // namespace fixpoint
