#include "core/io/output_guard.h"

#include "core/io/external_files.h"
#include "core/io/model_file.h"
#include "core/support/output_file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

void refuseIfRead(const std::filesystem::path& path, const ModelSource& source)
{
    for (const FileStamp& read : source.otherFiles) {
        std::error_code absent;
        const bool isInReadFolder = std::filesystem::is_directory(read.path, absent) &&
                                    std::filesystem::exists(path, absent) &&
                                    liesIn(path, read.path);
        if (isInReadFolder || isSameFile(path, read.path))
            refuse("Cannot write {}: it is read for this result; choose another name",
                   inQuotes(path.string()));
    }
}

} // namespace

void recordReading(Model& model, const std::filesystem::path& file)
{
    model.header.edit().source.otherFiles.push_back(FileStamp::of(file));
}

Model havingRead(Model model, std::span<const std::filesystem::path> paths)
{
    for (const std::filesystem::path& path : paths) {
        if (std::error_code absent; std::filesystem::exists(path, absent))
            recordReading(model, path);
    }
    return model;
}

Result<Model> loadSecondModel(Model& first, const std::filesystem::path& file)
{
    Result<Model> second = loadModel(file);
    if (second) {
        recordReading(first, file);
        for (const std::filesystem::path& data : second->header->source.dataFiles)
            recordReading(first, data);
    }
    return second;
}

bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b)
{
    return entryPath(writtenPath(a)) == entryPath(writtenPath(b));
}

bool liesIn(const std::filesystem::path& path, const std::filesystem::path& folder)
{
    std::error_code absent;
    const std::filesystem::path way =
        std::filesystem::relative(std::filesystem::absolute(path, absent), folder, absent);
    return !way.empty() && *way.begin() != "..";
}

Result<Destination> checkModelOutput(const std::filesystem::path& path, const ModelSource& source)
{
    return attempt([&] {
        if (!isSameFile(path, source.file))
            refuseIfRead(path, source);
        Destination destination(path, source);
        destination.refuseIfWeights();
        return destination;
    });
}

Result<> checkOutput(const std::filesystem::path& path, const ModelSource& source)
{
    return attempt([&] {
        refuseIfRead(path, source);
        Destination destination(path, source);
        if (isSameFile(path, source.file) || destination.holdsModel())
            refuse("Cannot write {}: it holds a model; choose another name",
                   inQuotes(path.string()));
        destination.refuseIfWeights();
    });
}

Result<> writeOutput(const std::filesystem::path& path, std::string_view bytes,
                     const ModelSource& source)
{
    return checkOutput(path, source).and_then([&] { return writeFile(path, bytes); });
}

} // namespace fixpoint
