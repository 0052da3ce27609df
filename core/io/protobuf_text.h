#pragma once

#include "core/ir/model.h"

// The two forms in which protobuf spells any message: its text format, and JSON.

namespace fixpoint {

enum class ProtobufSpelling { Text, Json };

/// By the endings that onnx knows them by; nothing for any other.
std::optional<ProtobufSpelling> protobufSpellingOf(const std::filesystem::path& path);

/// External data is looked for beside `file`. An error is a clause that starts with "it".
Result<Model> parseSpelledModel(std::string_view text, ProtobufSpelling spelling,
                                const std::optional<std::filesystem::path>& file = std::nullopt);

} // namespace fixpoint
