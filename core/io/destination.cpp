#include "core/io/destination.h"

#include "core/io/external_files.h"
#include "core/io/model_file.h"
#include "core/support/output_file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path)
{
    std::error_code failed;
    const fs::path end = fs::weakly_canonical(path, failed);
    return failed ? path : end;
}

bool hasEntry(const fs::path& path)
{
    std::error_code absent;
    return fs::exists(fs::symlink_status(path, absent));
}

/// A backup such as model.onnx.bak is a model too, so the first byte counts as well as the name.
bool mayBeModel(const fs::path& path)
{
    if (isTextModelPath(path) || lowerCase(path.extension().string()) == ".onnx")
        return true;
    constexpr char irVersionTag = 0x08;
    char first = 0;
    const auto file = InputFile::open(path);
    return file && (*file)->read(0, {&first, 1}) && first == irVersionTag;
}

} // namespace

Destination::Destination(const fs::path& path, const ModelSource& source)
    : source_(source),
      path_(path),
      modelFile_(entryPath(writtenPath(path))),
      folders_{modelFile_.parent_path(), entryPath(path).parent_path()},
      dataFolder_(modelFile_.parent_path())
{
    const Result<Model> replaced = loadModel(path);
    holdsModel_ = replaced && mayBeModel(path);
    if (replaced)
        oldData_ = replaced->header->source.dataFiles;
    if (!oldData_.empty() && folders_.contains(resolved(oldData_.front()).parent_path()))
        dataFolder_ = resolved(oldData_.front()).parent_path();
}

void Destination::refuseIfWeights()
{
    if (holdsModel_ || !hasEntry(modelFile_))
        return;
    if (std::ranges::contains(source_.dataFiles, resolved(modelFile_), resolved))
        refuse("Cannot write {}: it holds the weights of {}", inQuotes(path_.string()),
               inQuotes(source_.file.filename().string()));
    if (isNeededByOthers(modelFile_))
        refuse("Cannot write {}: it holds the weights of another model", inQuotes(path_.string()));
}

void Destination::findNeedsOfOthers()
{
    needed_.emplace();
    const auto addNeedsOf = [&](const ModelSource& other) {
        needed_->insert(resolved(other.file));
        for (const fs::path& data : other.dataFiles)
            needed_->insert(resolved(data));
    };
    // A link to the model file follows the save, while a hard link keeps the old model.
    const auto isOther = [&](const fs::path& file) {
        return entryPath(writtenPath(file)) != modelFile_;
    };
    if (!source_.file.empty() && isOther(source_.file))
        addNeedsOf(source_);
    const auto addIfModel = [&](const fs::path& file) {
        if (!mayBeModel(file) || !isOther(file))
            return;
        if (const Result<Model> other = loadModel(file))
            addNeedsOf(other->header->source);
    };
    for (const fs::path& read :
         std::set(std::from_range, source_.otherFiles | std::views::transform(&FileStamp::path)))
        addIfModel(read);
    for (const fs::path& folder : folders_) {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (entry.is_regular_file(ignored))
                addIfModel(entry);
        }
    }
}

bool Destination::isNeededByOthers(const fs::path& file)
{
    if (!needed_)
        findNeedsOfOthers();
    return needed_->contains(resolved(file));
}

std::vector<fs::path> Destination::releasedData()
{
    std::vector<fs::path> released;
    for (const fs::path& found : oldData_) {
        const fs::path data = entryPath(writtenPath(found));
        // Models in a folder further down are not looked at, so their files are not touched.
        const bool isOwn = data.parent_path() == dataFolder_ && data != modelFile_;
        std::error_code absent;
        if (isOwn && fs::is_regular_file(data, absent) && isWritable(data) &&
            !isNeededByOthers(data))
            released.push_back(data);
    }
    return released;
}

bool Destination::isShadowed(const std::string& name) const
{
    return std::ranges::any_of(folders_, [&](const fs::path& folder) {
        return hasEntry(folder / name) && resolved(folder / name) != resolved(dataFolder_ / name);
    });
}

bool Destination::isFree(const std::string& name)
{
    const fs::path file = dataFolder_ / name;
    return !hasEntry(file) && !isShadowed(name) && !isNeededByOthers(file);
}

std::string Destination::freeDataName()
{
    const std::string model = modelFile_.filename().string();
    std::string name = model + ".data";
    // The replaced model may name data that is missing, which must not appear before it goes.
    for (int number = 1; !isFree(name) || std::ranges::contains(oldData_, dataFolder_ / name);
         ++number)
        name = fmt::format("{}.{}.data", model, number);
    return name;
}

std::string Destination::finalDataName()
{
    const std::vector<fs::path> released = releasedData();
    if (released.size() == 1 && oldData_.size() == 1 && !isShadowed(released.front().filename()))
        return released.front().filename();
    std::string usual = modelFile_.filename().string() + ".data";
    const bool isReleased = std::ranges::contains(released, dataFolder_ / usual);
    if (isFree(usual) || (isReleased && !isShadowed(usual)))
        return usual;
    return freeDataName();
}

} // namespace fixpoint
