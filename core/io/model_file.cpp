#include "core/io/model_file.h"

#include "core/io/external_files.h"
#include "core/io/model_decoder.h"
#include "core/io/onnx_text.h"
#include "core/io/protobuf_text.h"
#include "core/support/folder_lock.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <array>

namespace fixpoint {
namespace {

using namespace std::string_view_literals;

constexpr int mostLoadAttempts = 10;

struct Impostor {
    std::size_t offset;
    std::string_view magic;
    std::string_view description;
};

/// What people find under an .onnx name.
constexpr auto impostors = std::to_array<Impostor>({
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the model with `git lfs pull`"},
    {0, "PK\x03\x04", "a zip archive, such as a PyTorch checkpoint; export it to ONNX first"},
    {0, "\x80\x02", "a Python pickle, such as a PyTorch checkpoint; export it to ONNX first"},
    {0, "\x80\x04", "a Python pickle, such as a PyTorch checkpoint; export it to ONNX first"},
    {0, "GGUF", "a GGUF file"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model"},
    {0, "\x1f\x8b", "a gzip archive; unpack it first"},
    {0, "<!DOCTYPE", "a web page; download the raw file instead"},
    {0, "<!doctype", "a web page; download the raw file instead"},
    {0, "<html", "a web page; download the raw file instead"},
    {0, "<", "text; if it is ONNX text, end its name with .onnxtxt"},
    {0, "ir_version", "text; if it is protobuf's text format, end its name with .textproto"},
    {0, "{", "text; if it is a model in JSON, end its name with .json"},
    {4, "TFL3", "a TensorFlow Lite model"},
    {4, "ORTM", "in ONNX Runtime's own .ort format"},
    {4, "\0\0\0\0{"sv, "a safetensors file, which holds weights but no graph"},
});

/// Says what a file is, once it has failed to decode.
std::string diagnose(const Bytes& bytes, std::string decodingError)
{
    if (bytes.size() == 0)
        return "it is empty";
    const std::string start =
        bytes.slice(0, std::min<std::uint64_t>(bytes.size(), 32)).readAll().value_or("");
    for (const auto& [offset, magic, description] : impostors) {
        if (start.size() >= offset && std::string_view(start).substr(offset).starts_with(magic))
            return fmt::format("it is not an ONNX model but {}", description);
    }
    constexpr char irVersionTag = 0x08;
    return start.starts_with(irVersionTag) ? std::move(decodingError) : "it is not an ONNX model";
}

Model readModelFile(const std::filesystem::path& path)
{
    const auto refuseFile = [&](std::string_view cause) {
        refuse("Cannot open {}: {}", inQuotes(path.string()), cause);
    };
    if (isTextModelPath(path)) {
        const std::string text = orRefuse(readFile(path, largestModelText));
        auto model = parseModelText(text, path);
        if (!model)
            refuseFile(model.error().message);
        model->header.edit().source.hasComments = hasComments(text);
        return std::move(*model);
    }
    if (const std::optional<ProtobufSpelling> spelling = protobufSpellingOf(path)) {
        auto model = parseSpelledModel(orRefuse(readFile(path, largestModelText)), *spelling, path);
        if (!model)
            refuseFile(model.error().message);
        return std::move(*model);
    }
    const Bytes bytes(orRefuse(InputFile::open(path)));
    auto model = decodeModel(bytes, path);
    if (!model)
        refuseFile(diagnose(bytes, model.error().message));
    return std::move(*model);
}

} // namespace

bool isTextModelPath(const std::filesystem::path& path)
{
    const std::string ending = lowerCase(path.extension().string());
    return ending == ".onnxtxt" || ending == ".onnxtext";
}

Result<Model> loadModelFromBytes(const Bytes& bytes)
{
    return decodeModel(bytes, std::nullopt).transform_error([&](const Error& error) {
        return Error{"Cannot open the bytes: " + diagnose(bytes, error.message)};
    });
}

Result<Model> loadModel(const std::filesystem::path& path)
{
    return attempt([&] {
        // A save replaces the model before its data. So the data that was opened is the model's
        // own, if the model is still in place afterwards.
        for (int attempts = 0; attempts < mostLoadAttempts; ++attempts) {
            const auto identity = identityOf(path);
            Model model = readModelFile(path);
            ModelSource& source = model.header.edit().source;
            source.file = entryPath(path);
            if (source.dataFiles.empty() || identityOf(path) == identity)
                return model;
        }
        refuse("Cannot open {}: another program keeps replacing it", inQuotes(path.string()));
    });
}

} // namespace fixpoint
