#include "core/support/output_file.h"

#include "core/support/posix/system.h"
#include "core/support/process.h"

#include <fcntl.h>

#include <csignal>
#include <cstdio>
#include <random>

namespace fixpoint {
namespace {

namespace fs = std::filesystem;

/// As in Linux.
constexpr int mostLinksFollowed = 40;

fs::path folderAround(const fs::path& path)
{
    return path.has_parent_path() ? path.parent_path() : ".";
}

fs::path hiddenNameIn(const fs::path& folder)
{
    return folder / fmt::format(".fixpoint-{:08x}", std::random_device{}());
}

bool isCacheBlob(const fs::path& file)
{
    std::error_code absent;
    const fs::path folder = fs::canonical(folderAround(file), absent);
    return folder.filename() == "blobs" &&
           fs::is_directory(folder.parent_path() / "snapshots", absent);
}

void syncFolder(const fs::path& folder)
{
    if (const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC); descriptor >= 0) {
        ::fsync(descriptor);
        ::close(descriptor);
    }
}

} // namespace

fs::path writtenPath(const fs::path& path)
{
    fs::path end = path;
    std::error_code unreadable;
    for (int links = 0; links < mostLinksFollowed && fs::is_symlink(end, unreadable); ++links)
        end = end.parent_path() / fs::read_symlink(end, unreadable);
    return isCacheBlob(end) ? path : end;
}

bool isWritable(const fs::path& path)
{
    return ::access(path.c_str(), W_OK) == 0;
}

OutputFile::OutputFile(int descriptor, fs::path hiddenName, fs::path target)
    : descriptor_(descriptor), hiddenName_(std::move(hiddenName)), target_(std::move(target))
{
}

OutputFile::~OutputFile()
{
    ::close(descriptor_);
    if (!hiddenName_.empty())
        ::unlink(hiddenName_.c_str());
}

Result<std::unique_ptr<OutputFile>> OutputFile::create(const fs::path& path)
{
    struct stat existing{};
    const bool exists = ::stat(path.c_str(), &existing) == 0;
    if (!exists && errno != ENOENT)
        return systemFailure("write", path);
    if (exists && !S_ISREG(existing.st_mode))
        return failure("Cannot write {}: it is not a regular file", inQuotes(path.string()));
    // A rename would get past the protection of a read-only file.
    if (exists && !isWritable(path))
        return systemFailure("write", path);

    const fs::path target = writtenPath(path);
    auto file = createIn(folderAround(target), target);
    if (file)
        (*file)->copyPermissionsOf(path);
    return file;
}

Result<std::unique_ptr<OutputFile>> OutputFile::createIn(const fs::path& folder,
                                                         const fs::path& shownAs)
{
    fs::path hiddenName;
    int descriptor = ::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    // Network drives and FAT have no files without names.
    if (descriptor < 0 && errno == EOPNOTSUPP) {
        hiddenName = hiddenNameIn(folder);
        descriptor = ::open(hiddenName.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor < 0)
        return systemFailure("write", shownAs);
    return std::unique_ptr<OutputFile>(new OutputFile(descriptor, std::move(hiddenName), shownAs));
}

void OutputFile::copyPermissionsOf(const fs::path& other)
{
    struct stat status{};
    if (::stat(other.c_str(), &status) != 0)
        return;
    // Only root can give a file away, but any member of a group can give it to that group.
    if (::fchown(descriptor_, status.st_uid, status.st_gid) != 0)
        std::ignore = ::fchown(descriptor_, ::geteuid(), status.st_gid);
    ::fchmod(descriptor_, status.st_mode & 0777U);
}

Result<> OutputFile::write(std::string_view bytes)
{
    return writeAll(descriptor_, bytes, target_);
}

Result<> OutputFile::write(const Bytes& bytes)
{
    return copyAll(descriptor_, bytes, target_);
}

Result<> OutputFile::flush()
{
    if (::fsync(descriptor_) != 0)
        return systemFailure("write", target_);
    return {};
}

bool OutputFile::linkAs(const fs::path& name) const
{
    return ::linkat(AT_FDCWD, pathOfDescriptor(descriptor_).c_str(), AT_FDCWD, name.c_str(),
                    AT_SYMLINK_FOLLOW) == 0;
}

Result<> OutputFile::commit()
{
    return commitAs(target_);
}

Result<> OutputFile::commitAs(const fs::path& target)
{
    if (auto flushed = flush(); !flushed)
        return flushed;
    const Uninterrupted uninterrupted;
    // A link cannot replace a file, so that takes a hidden name for a moment.
    if (hiddenName_.empty() && !linkAs(target)) {
        const fs::path hiddenName = hiddenNameIn(folderAround(target));
        if (!linkAs(hiddenName))
            return systemFailure("write", target);
        hiddenName_ = hiddenName;
    }
    if (!hiddenName_.empty() && ::rename(hiddenName_.c_str(), target.c_str()) != 0)
        return systemFailure("write", target);
    hiddenName_.clear();
    syncFolder(folderAround(target));
    return {};
}

struct Uninterrupted::Mask {
    sigset_t signals;
};

Uninterrupted::Uninterrupted() : earlier_(std::make_unique<Mask>())
{
    sigset_t ending;
    sigemptyset(&ending);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
        sigaddset(&ending, signal);
    ::pthread_sigmask(SIG_BLOCK, &ending, &earlier_->signals);
}

Uninterrupted::~Uninterrupted()
{
    ::pthread_sigmask(SIG_SETMASK, &earlier_->signals, nullptr);
}

} // namespace fixpoint
