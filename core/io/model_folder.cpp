#include "core/io/model_folder.h"

#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace fixpoint {
namespace {

constexpr std::string_view hubModelFolder = "onnx";

bool isFile(const std::filesystem::path& path)
{
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent);
}

std::vector<std::filesystem::path> modelFilesIn(const std::filesystem::path& folder)
{
    std::vector<std::filesystem::path> files;
    std::error_code unreadable;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(folder, unreadable)) {
        if (lowerCase(file.extension().string()) == ".onnx" &&
            !file.filename().string().starts_with('.'))
            files.push_back(file);
    }
    std::ranges::sort(files);
    return files;
}

} // namespace

PipelineFiles pipelineIn(const std::filesystem::path& folder)
{
    const std::filesystem::path encoder = folder / "encoder_model.onnx";
    for (const char* decoder : {"decoder_model_merged.onnx", "decoder_model.onnx"}) {
        if (isFile(encoder) && isFile(folder / decoder))
            return {encoder, folder / decoder};
    }
    return {};
}

bool holdsModels(const std::filesystem::path& folder)
{
    return !modelFilesIn(folder).empty() || !modelFilesIn(folder / hubModelFolder).empty();
}

Result<std::vector<std::filesystem::path>> modelsAt(const std::filesystem::path& path)
{
    if (std::error_code absent; !std::filesystem::is_directory(path, absent))
        return std::vector{path};
    const std::filesystem::path folder = modelFilesIn(path).empty() ? path / hubModelFolder : path;
    if (const auto [encoder, decoder] = pipelineIn(folder); !encoder.empty())
        return std::vector{encoder, decoder};
    if (isFile(folder / "model.onnx"))
        return std::vector{folder / "model.onnx"};
    std::vector<std::filesystem::path> files = modelFilesIn(folder);
    if (files.size() == 1)
        return files;
    if (files.empty())
        return failure("Cannot open {}: it is a folder without an .onnx file",
                       inQuotes(path.string()));
    std::vector<std::string> names;
    for (const std::filesystem::path& file : files)
        names.push_back(inQuotes(file.filename().string()));
    return failure("Cannot open {}: it is a folder with several models; name one of {}",
                   inQuotes(path.string()), elided(fmt::to_string(fmt::join(names, ", ")), 200));
}

std::filesystem::path configurationFolderOf(const std::filesystem::path& modelFile)
{
    const std::filesystem::path folder = modelFile.parent_path();
    const bool isDescribed =
        isFile(folder / "config.json") || isFile(folder / "preprocessor_config.json");
    return folder.filename() == hubModelFolder && !isDescribed ? folder.parent_path() : folder;
}

} // namespace fixpoint
