#include "core/support/folder_lock.h"

#include "core/support/posix/system.h"

#include <fcntl.h>
#include <sys/file.h>

#include <chrono>
#include <thread>

namespace fixpoint {

FolderLock::FolderLock(const std::filesystem::path& folder, const std::stop_token& stop)
    : descriptor_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))
{
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 1min;
    // A folder that cannot be locked at all must still take a save.
    while (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        if (stop.stop_requested() || std::chrono::steady_clock::now() > deadline) {
            ::close(descriptor_);
            refuse("Cannot write in {}: another program keeps the folder locked",
                   inQuotes(folder.string()));
        }
        std::this_thread::sleep_for(2ms);
    }
}

FolderLock::~FolderLock()
{
    ::close(descriptor_);
}

std::optional<FileIdentity> identityOf(const std::filesystem::path& path)
{
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0)
        return std::nullopt;
    return FileIdentity{status.st_ino, modificationTime(status)};
}

} // namespace fixpoint
