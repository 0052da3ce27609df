#include "core/io/save.h"

#include "core/io/destination.h"
#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/io/output_guard.h"
#include "core/io/remarks.h"
#include "core/support/folder_lock.h"
#include "core/support/output_file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace fixpoint {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t smallestExternalTensor = 1024;

void removeFiles(const std::vector<fs::path>& files)
{
    std::error_code ignored;
    for (const fs::path& file : files)
        fs::remove(file, ignored);
}

class Saver {
public:
    Saver(const Model& model, fs::path path, const SaveOptions& options)
        : model_(model),
          source_(model.header->source),
          path_(std::move(path)),
          options_(options),
          placement_(options.weights)
    {
    }

    void saveText(const Destination& before)
    {
        WireWriter text;
        text.encoded(Bytes(orRefuse(modelText(model_, TextFidelity::SameGraph))));
        saveAlone(text, before);
    }

    std::uint64_t binarySize() const
    {
        const Encoded encoded = encode(path_.filename().string() + ".data");
        return encoded.model.size() + encoded.tensors.externalData().size();
    }

    void saveBinary(const Destination& before)
    {
        const std::string usualName = path_.filename().string() + ".data";
        Encoded encoded = encode(usualName);
        if (encoded.model.size() > largestProtobuf) {
            placement_ = WeightPlacement::Beside;
            encoded = encode(usualName);
        }
        if (encoded.model.size() > largestProtobuf)
            refuse("The model is larger than ONNX's limit of 2 GB, even without its weights");
        if (encoded.tensors.hasExternalData())
            savePair(encoded, before.dataFolder());
        else
            saveAlone(encoded.model, before);
    }

private:
    struct Encoded {
        TensorWriter tensors;
        WireWriter model;
    };

    bool goesBeside(const Tensor& tensor) const
    {
        const bool isLarge =
            rawSize(tensor).value_or(0) >= smallestExternalTensor && !tensor.sparse;
        if (placement_ != WeightPlacement::AsSource)
            return placement_ == WeightPlacement::Beside && isLarge;
        const bool isNew = tensor.data.inMemory().has_value();
        return tensor.external || (isLarge && isNew && !source_.dataFiles.empty());
    }

    Encoded encode(const std::string& location) const
    {
        TensorWriter tensors([this](const Tensor& tensor) { return goesBeside(tensor); }, location);
        WireWriter model = encodeModel(model_, tensors);
        return {std::move(tensors), std::move(model)};
    }

    void saveAlone(const WireWriter& content, const Destination& before)
    {
        total_ = content.size();
        const auto file = stageModel(content);
        if (before.oldData().empty()) {
            orRefuse(file->commit());
            return;
        }
        const FolderLock lock(before.dataFolder(), options_.stop);
        const std::vector<fs::path> released = Destination(path_, source_).releasedData();
        const Uninterrupted uninterrupted;
        orRefuse(file->commit());
        removeFiles(released);
    }

    /// No rename replaces two files. So the model first switches to data under a free name, and
    /// only then takes over the name of the data that it replaced.
    void savePair(const Encoded& encoded, const fs::path& folder)
    {
        total_ = encoded.model.size() + encoded.tensors.externalData().size();
        const auto model = orRefuse(OutputFile::create(path_));
        const auto data = orRefuse(OutputFile::createIn(folder, path_));
        fill(*data, encoded.tensors.externalData());

        // Another save may have come in between, so all is looked at anew.
        const FolderLock lock(folder, options_.stop);
        Destination destination(path_, source_);
        const std::vector<fs::path> released = destination.releasedData();
        const std::string freeName = destination.freeDataName();
        const std::string finalName = destination.finalDataName();
        data->copyPermissionsOf(destination.oldData().empty() ? path_
                                                              : destination.oldData().front());
        fill(*model, encode(freeName).model);
        const auto finalModel =
            finalName == freeName ? nullptr : stageModel(encode(finalName).model);

        const Uninterrupted uninterrupted;
        orRefuse(data->commitAs(folder / freeName));
        if (auto committed = model->commit(); !committed) {
            removeFiles({folder / freeName});
            orRefuse(std::move(committed));
        }
        removeFiles(released);
        if (finalModel)
            renameData(folder / freeName, folder / finalName, *finalModel);
    }

    /// The save has succeeded by now, so a failure here only leaves the data under its free name.
    static void renameData(const fs::path& from, const fs::path& to, OutputFile& modelAfter)
    {
        std::error_code failed;
        fs::create_hard_link(from, to, failed);
        if (!failed)
            removeFiles({modelAfter.commit() ? from : to});
    }

    std::unique_ptr<OutputFile> stageModel(const WireWriter& content)
    {
        auto file = orRefuse(OutputFile::create(path_));
        fill(*file, content);
        return file;
    }

    void fill(OutputFile& file, const WireWriter& content)
    {
        content.writeTo([&](const Bytes& block) {
            if (options_.stop.stop_requested())
                refuse("The save was cancelled");
            orRefuse(file.write(block));
            written_ += block.size();
            if (options_.progress)
                options_.progress(
                    std::min(1.0, static_cast<double>(written_) / static_cast<double>(total_)));
        });
        orRefuse(file.flush());
    }

    const Model& model_;
    const ModelSource& source_;
    fs::path path_;
    const SaveOptions& options_;
    WeightPlacement placement_;
    std::uint64_t total_ = 1;
    std::uint64_t written_ = 0;
};

} // namespace

std::uint64_t savedSizeOf(const Model& model)
{
    constexpr std::size_t longName = 40;
    return Saver(model, std::string(longName, 'm'), {}).binarySize();
}

std::optional<std::string> lossOnSaving(const Model& model, const fs::path& path)
{
    const ModelSource& source = model.header->source;
    const bool isText = isTextModelPath(path);
    const bool replacesSource = isSameFile(source.file, path);
    std::vector<std::string> losses;
    if (isText && hasComments(readFile(path, largestModelText).value_or("")))
        losses.push_back(
            fmt::format("Saving over {} drops its comments.", inQuotes(path.filename().string())));
    if (source.hasComments && !replacesSource)
        losses.push_back(fmt::format("The comments of {} are not carried over.",
                                     inQuotes(source.file.filename().string())));
    if (isText && hasRemarks(model))
        losses.emplace_back("ONNX text leaves out the doc strings and metadata of nodes, values "
                            "and graphs, and respells odd names of bodies.");
    if (losses.empty())
        return std::nullopt;
    return fmt::format("{}", fmt::join(losses, " "));
}

Result<> saveModel(const Model& model, const fs::path& path, const SaveOptions& options)
{
    const Result<Destination> before = checkModelOutput(path, model.header->source);
    if (!before)
        return std::unexpected(before.error());
    if (isTextModelPath(path))
        return attempt([&] { Saver(model, path, options).saveText(*before); });
    // onnx picks its parser by these endings, and would fail on the binary form.
    constexpr auto otherFormats = std::to_array<std::string_view>(
        {".json", ".onnxjson", ".txtpb", ".textproto", ".prototxt", ".pbtxt"});
    if (std::ranges::contains(otherFormats, lowerCase(path.extension().string())))
        return failure(
            "Cannot write {}: its ending stands for another format; use .onnx or .onnxtxt",
            inQuotes(path.string()));
    return attempt([&] { Saver(model, path, options).saveBinary(*before); });
}

} // namespace fixpoint
