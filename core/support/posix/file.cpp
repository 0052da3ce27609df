#include "core/support/file.h"

#include "core/support/output_file.h"
#include "core/support/posix/system.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace fixpoint {

namespace {

/// A model may have a data file for each of thousands of tensors, and all stay open.
void allowManyOpenFiles()
{
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

} // namespace

InputFile::InputFile(int descriptor, std::filesystem::path path)
    : descriptor_(descriptor), path_(std::move(path))
{
}

InputFile::~InputFile()
{
    ::close(descriptor_);
}

Result<std::shared_ptr<const InputFile>> InputFile::open(const std::filesystem::path& path)
{
    // Without O_NONBLOCK, opening a named pipe would wait for its writer.
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return systemFailure("open", path);
    // Well before the usual limit of 1,024.
    if (descriptor >= 256)
        allowManyOpenFiles();
    std::shared_ptr<InputFile> file(new InputFile(descriptor, path));
    struct stat status{};
    if (::fstat(descriptor, &status) != 0)
        return systemFailure("open", path);
    if (!S_ISREG(status.st_mode))
        return failure("Cannot open {}: it is {}", inQuotes(path.string()),
                       S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    file->size_ = static_cast<std::uint64_t>(status.st_size);
    file->modified_ = modificationTime(status);
    return file;
}

Result<> InputFile::read(std::uint64_t offset, std::span<char> into) const
{
    while (!into.empty()) {
        const ssize_t count =
            ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
        if (count == 0)
            break;
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return systemFailure("read", path_);
        offset += static_cast<std::uint64_t>(count);
        into = into.subspan(static_cast<std::size_t>(count));
    }
    if (auto unchanged = checkUnchanged(); !unchanged || into.empty())
        return unchanged;
    return failure("Cannot read {}: it is cut short", inQuotes(path_.string()));
}

Result<> InputFile::checkUnchanged() const
{
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0)
        return systemFailure("read", path_);
    if (std::cmp_not_equal(status.st_size, size_) || modificationTime(status) != modified_)
        return failure("Another program has changed {} since it was opened",
                       inQuotes(path_.string()));
    return {};
}

Result<> copyAll(int descriptor, const Bytes& bytes, const std::filesystem::path& path)
{
    if (const std::optional<std::string_view> view = bytes.inMemory())
        return writeAll(descriptor, *view, path);
    std::uint64_t copied = 0;
    if (const auto* file = dynamic_cast<const InputFile*>(bytes.source())) {
        auto offset = static_cast<off_t>(bytes.place().offset);
        // It refuses between two file systems, and may stop early. Reading the rest, even if that
        // is nothing, tells any cause and whether the file has changed.
        copied = static_cast<std::uint64_t>(std::max<ssize_t>(
            ::copy_file_range(file->descriptor(), &offset, descriptor, nullptr, bytes.size(), 0),
            0));
    }
    return bytes.slice(copied, bytes.size() - copied)
        .readAll()
        .and_then([&](const std::string& rest) { return writeAll(descriptor, rest, path); });
}

FileStamp FileStamp::of(const std::filesystem::path& path)
{
    std::error_code ignored;
    FileStamp stamp{std::filesystem::absolute(path, ignored)};
    if (struct stat status{}; ::stat(path.c_str(), &status) == 0) {
        stamp.size = static_cast<std::uint64_t>(status.st_size);
        stamp.modified = modificationTime(status) / 1'000'000;
    }
    return stamp;
}

Result<std::string> readFile(const std::filesystem::path& path, std::uint64_t limit)
{
    return attempt([&] {
        const auto file = orRefuse(InputFile::open(path));
        if (file->size() > limit)
            refuse("Cannot read {}: it is larger than the limit of {} MB", inQuotes(path.string()),
                   limit >> 20U);
        std::string bytes(file->size(), '\0');
        orRefuse(file->read(0, bytes));
        return bytes;
    });
}

Result<> writeFile(const std::filesystem::path& path, std::string_view bytes)
{
    return attempt([&] {
        const auto file = orRefuse(OutputFile::create(path));
        orRefuse(file->write(bytes));
        orRefuse(file->commit());
    });
}

} // namespace fixpoint
