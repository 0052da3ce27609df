#pragma once

#include "core/ir/model.h"

// ONNX's text syntax, as in .onnxtxt files.

namespace fixpoint {

inline constexpr std::uint64_t largestModelText = 256 << 20;

/// External data is looked for beside `file`. An error is a clause that starts with "it".
Result<Model> parseModelText(std::string_view text,
                             const std::optional<std::filesystem::path>& file = std::nullopt);

bool hasComments(std::string_view text);

enum class TextFidelity {
    SameModel,
    /// What `hasRemarks` looks for may be left out.
    SameGraph,
};

/// Fails where the text would not read back the same. How a tensor is encoded does not count.
Result<std::string> modelText(const Model& model, TextFidelity fidelity = TextFidelity::SameModel);

} // namespace fixpoint
