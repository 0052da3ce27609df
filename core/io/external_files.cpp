#include "core/io/external_files.h"

#include "core/support/output_file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

namespace fs = std::filesystem;

bool leavesFolder(const fs::path& relative)
{
    return relative.empty() || relative.is_absolute() || *relative.begin() == "..";
}

/// A Hugging Face cache links each file in REPO/snapshots/... to one in REPO/blobs.
bool isBlobOfSameRepository(const fs::path& folder, const fs::path& target)
{
    const fs::path blobs = target.parent_path();
    return blobs.filename() == "blobs" &&
           !leavesFolder(folder.lexically_relative(blobs.parent_path() / "snapshots"));
}

} // namespace

fs::path entryPath(const fs::path& path)
{
    std::error_code failed;
    const fs::path absolute = fs::absolute(path, failed);
    const fs::path folder = fs::weakly_canonical(absolute.parent_path(), failed);
    return failed ? absolute : folder / path.filename();
}

ExternalFiles::ExternalFiles(std::optional<fs::path> modelFile) : modelFile_(std::move(modelFile))
{
}

Result<Bytes> ExternalFiles::open(const std::string& location)
{
    const fs::path relative = fs::path(location).lexically_normal();
    if (!modelFile_)
        return failure("The data file {} can only be found if the model is opened by its path",
                       inQuotes(location));
    if (leavesFolder(relative) || location.contains('\0'))
        return failure("The data file {} is outside the model's folder", inQuotes(location));

    const fs::path folder = entryPath(*modelFile_).parent_path();
    const fs::path folderBehindLink = entryPath(writtenPath(*modelFile_)).parent_path();
    std::error_code missing;
    fs::path path = modelFile_->parent_path() / relative;
    if (!fs::exists(path, missing) && folderBehindLink != folder)
        path = folderBehindLink / relative;

    const fs::path target = fs::canonical(path, missing);
    if (!missing && leavesFolder(target.lexically_relative(folder)) &&
        leavesFolder(target.lexically_relative(folderBehindLink)) &&
        !isBlobOfSameRepository(folder, target))
        return failure("The data file {} is a link that leads outside the model's folder",
                       inQuotes(location));
    paths_.push_back(entryPath(path));
    return InputFile::open(path).transform([](auto file) { return Bytes(std::move(file)); });
}

Result<Bytes> ExternalFiles::find(const std::string& location, std::uint64_t offset,
                                  std::optional<std::uint64_t> length)
{
    const std::string name = fs::path(location).lexically_normal();
    auto entry = files_.find(name);
    if (entry == files_.end())
        entry = files_.emplace(name, open(location)).first;
    const Result<Bytes>& file = entry->second;
    if (!file)
        return file;
    if (offset > file->size() || length.value_or(0) > file->size() - offset)
        return failure("The data file {} is cut short: it has {} bytes", inQuotes(location),
                       file->size());
    return file->slice(offset, length.value_or(file->size() - offset));
}

} // namespace fixpoint
