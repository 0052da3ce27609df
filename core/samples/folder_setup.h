#pragma once

#include "core/samples/setup.h"

namespace fixpoint {

/// What the files of Hugging Face or onnxruntime-genai around a model say. Throws a Refusal for one
/// that is there and cannot be read.
Setup folderSetupOf(const std::filesystem::path& modelFile);

} // namespace fixpoint
