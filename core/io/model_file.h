#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// Whether the name ends in .onnxtxt or .onnxtext, in any case.
bool isTextModelPath(const std::filesystem::path& path);

/// Reads the binary form, or one of the text forms by its ending. Weights stay in their files,
/// which stay open.
Result<Model> loadModel(const std::filesystem::path& path);
/// Reads an encoded ModelProto, which has no folder for external data.
Result<Model> loadModelFromBytes(const Bytes& bytes);

} // namespace fixpoint
