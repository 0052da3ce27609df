#pragma once

#include "core/ir/model.h"

// ONNX's text syntax, as in .onnxtxt files.

namespace fixpoint {

/// An error is a clause that starts with "it".
Result<Model> parseModelText(std::string_view text,
                             const std::optional<std::filesystem::path>& folder = std::nullopt);

enum class TextFidelity {
    SameModel,
    /// Doc strings and metadata may be left out.
    SameGraph,
};

/// Fails where the text would not read back the same. How a tensor is encoded does not count.
Result<std::string> modelText(const Model& model, TextFidelity fidelity = TextFidelity::SameModel);

} // namespace fixpoint
