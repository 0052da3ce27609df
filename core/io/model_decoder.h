#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// Bodies may lie inside each other this deep.
inline constexpr int maxGraphNesting = 64;

/// Reads an encoded ModelProto. External data is looked for beside `file`. An error is a clause
/// that starts with "it".
Result<Model> decodeModel(const Bytes& bytes, const std::optional<std::filesystem::path>& file);

} // namespace fixpoint
