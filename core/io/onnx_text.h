#pragma once

#include "core/ir/model.h"

// ONNX's text syntax, as in .onnxtxt files.

namespace fixpoint {

/// An error is a clause that starts with "it".
Result<Model> parseModelText(std::string_view text,
                             const std::optional<std::filesystem::path>& folder = std::nullopt);

/// Fails where the text would not read back as the same model.
Result<std::string> modelText(const Model& model);

} // namespace fixpoint
