#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <vector>

// The folders that Optimum and onnxruntime-genai write.

namespace fixpoint {

/// The files of an encoder and its decoder. Both are empty for a folder without such a pair.
struct PipelineFiles {
    std::filesystem::path encoder;
    std::filesystem::path decoder;

    bool operator==(const PipelineFiles&) const = default;
};

PipelineFiles pipelineIn(const std::filesystem::path& folder);

bool holdsModels(const std::filesystem::path& folder);
/// What opening a path opens: a file itself, a folder's one model, or its encoder and its decoder.
Result<std::vector<std::filesystem::path>> modelsAt(const std::filesystem::path& path);

/// Where a model's configuration is. A repository on the Hub keeps its models one folder down.
std::filesystem::path configurationFolderOf(const std::filesystem::path& modelFile);

} // namespace fixpoint
