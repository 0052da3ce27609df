#include "core/io/external_files.h"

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

ExternalFiles::ExternalFiles(std::optional<fs::path> folder) : folder_(std::move(folder)) {}

Result<Bytes> ExternalFiles::open(const std::string& location) const
{
    const fs::path relative = fs::path(location).lexically_normal();
    if (!folder_)
        return failure("The data file {} has no model file to lie beside", inQuotes(location));
    if (leavesFolder(relative) || location.contains('\0'))
        return failure("The data file {} is outside the model's folder", inQuotes(location));

    std::error_code missing;
    const fs::path folder = fs::canonical(*folder_, missing);
    const fs::path target = fs::canonical(folder / relative, missing);
    if (!missing && leavesFolder(target.lexically_relative(folder)) &&
        !isBlobOfSameRepository(folder, target))
        return failure("The data file {} is a link that leads outside the model's folder",
                       inQuotes(location));
    return InputFile::open(*folder_ / relative).transform([](auto file) {
        return Bytes(std::move(file));
    });
}

Result<Bytes> ExternalFiles::find(const std::string& location, std::uint64_t offset,
                                  std::optional<std::uint64_t> length)
{
    auto entry = files_.find(location);
    if (entry == files_.end())
        entry = files_.emplace(location, open(location)).first;
    const Result<Bytes>& file = entry->second;
    if (!file)
        return file;
    if (offset > file->size() || length.value_or(0) > file->size() - offset)
        return failure("The data file {} is cut short: it has {} bytes", inQuotes(location),
                       file->size());
    return file->slice(offset, length.value_or(file->size() - offset));
}

} // namespace fixpoint
