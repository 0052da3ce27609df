#pragma once

#include "core/edit/edit.h"

// Edits as JSON. They name nodes and values, so a script also fits the next export of a model.

namespace fixpoint {

inline constexpr int scriptVersion = 1;
inline constexpr std::uint64_t largestScript = 1ULL << 30U;

/// One edit as one line of JSON.
Result<std::string> scriptLine(const ModelIndex& before, Edit edit);
Result<Edit> parseScriptLine(const ModelIndex& before, std::string_view line);

std::string joinScript(std::span<const std::string> lines);
/// Checks a script's syntax and version, and gives a line for each edit.
Result<std::vector<std::string>> splitScript(std::string_view text);

/// The text of docs/transforms.md.
std::string editReference();

} // namespace fixpoint
