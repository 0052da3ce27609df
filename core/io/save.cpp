#include "core/io/save.h"

#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/support/output_file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>
#include <array>

namespace fixpoint {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t largestProtobuf = INT32_MAX;

/// Whether the model now at `path` keeps weights in the file called `location`.
bool usesDataFile(const fs::path& path, const std::string& location)
{
    const Result<Model> model = loadModel(path);
    if (!model)
        return false;
    for (std::size_t graph = 0; graph < model->graphs.size(); ++graph) {
        for (const auto& [value, tensor] : *model->graphs[GraphId{graph}].initializers) {
            if (tensor->external && tensor->external->location == location)
                return true;
        }
    }
    return false;
}

class Saver {
public:
    Saver(const Model& model, fs::path path, const SaveOptions& options)
        : model_(model), path_(std::move(path)), options_(options), placement_(options.weights)
    {
    }

    void save()
    {
        Encoded encoded = encode(dataName(0));
        if (encoded.model.size() > largestProtobuf) {
            placement_ = WeightPlacement::Beside;
            encoded = encode(dataName(0));
        }
        if (encoded.model.size() > largestProtobuf)
            refuse("The model is larger than ONNX's limit of 2 GB, even without its weights");
        total_ = encoded.model.size() + encoded.tensors.externalData().size();
        if (encoded.tensors.hasExternalData())
            savePair();
        else
            orRefuse(stage(encoded.model, path_)->commit());
    }

private:
    struct Encoded {
        TensorWriter tensors;
        WireWriter model;
    };

    Encoded encode(const std::string& location) const
    {
        TensorWriter tensors(placement_, location);
        WireWriter model = encodeModel(model_, tensors);
        return {std::move(tensors), std::move(model)};
    }

    std::string dataName(int attempt) const
    {
        const std::string name = path_.filename().string();
        return attempt == 0 ? name + ".data" : fmt::format("{}.{}.data", name, attempt);
    }

    fs::path beside(const std::string& name) const { return path_.parent_path() / name; }

    bool isTaken(const std::string& name) const
    {
        std::error_code absent;
        return fs::exists(fs::symlink_status(beside(name), absent));
    }

    /// No rename replaces two files. So the model first switches to data under a free name, and
    /// only then takes over the name of the data that it replaced.
    void savePair()
    {
        std::string replaced;
        int number = 0;
        for (; isTaken(dataName(number)); ++number) {
            // Any other data file may belong to another model.
            if (replaced.empty() && usesDataFile(path_, dataName(number)))
                replaced = dataName(number);
        }
        const std::string fresh = dataName(number);
        const Encoded encoded = encode(fresh);
        const auto data = stage(encoded.tensors.externalData(), beside(fresh));
        const auto model = stage(encoded.model, path_);
        orRefuse(data->commit());
        if (auto committed = model->commit(); !committed) {
            std::error_code ignored;
            fs::remove(beside(fresh), ignored);
            orRefuse(std::move(committed));
        }
        if (!replaced.empty())
            takeOverName(fresh, replaced);
    }

    /// The save has succeeded by now, so a failure here only leaves the data under its fresh name.
    void takeOverName(const std::string& fresh, const std::string& replaced)
    {
        std::error_code failed;
        fs::remove(beside(replaced), failed);
        fs::create_hard_link(beside(fresh), beside(replaced), failed);
        if (failed)
            return;
        const auto switched =
            attempt([&] { orRefuse(stage(encode(replaced).model, path_)->commit()); });
        fs::remove(beside(switched ? fresh : replaced), failed);
    }

    std::unique_ptr<OutputFile> stage(const WireWriter& content, const fs::path& target)
    {
        auto file = orRefuse(OutputFile::create(target));
        content.writeTo([&](std::string_view block) {
            if (options_.stop.stop_requested())
                refuse("The save was cancelled");
            orRefuse(file->write(block));
            written_ += block.size();
            if (options_.progress)
                options_.progress(
                    std::min(1.0, static_cast<double>(written_) / static_cast<double>(total_)));
        });
        return file;
    }

    const Model& model_;
    fs::path path_;
    const SaveOptions& options_;
    WeightPlacement placement_;
    std::uint64_t total_ = 1;
    std::uint64_t written_ = 0;
};

} // namespace

Result<> saveModel(const Model& model, const fs::path& path, const SaveOptions& options)
{
    if (isTextModelPath(path))
        return modelText(model).and_then([&](const auto& text) { return writeFile(path, text); });
    // onnx picks its parser by these endings, and would fail on the binary form.
    constexpr auto otherFormats = std::to_array<std::string_view>(
        {".json", ".onnxjson", ".txtpb", ".textproto", ".prototxt", ".pbtxt"});
    if (std::ranges::contains(otherFormats, lowerCase(path.extension().string())))
        return failure(
            "Cannot write {}: its ending stands for another format; use .onnx or .onnxtxt",
            inQuotes(path.string()));
    return attempt([&] { Saver(model, path, options).save(); });
}

} // namespace fixpoint
