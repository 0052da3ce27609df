#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>

// For programs that work in one folder at the same time.

namespace fixpoint {

/// Only one holds it for a folder, among all threads and processes. It ends with its process.
class FolderLock {
public:
    /// Waits for its turn. Throws a Refusal on a stop request, or after a minute.
    FolderLock(const std::filesystem::path& folder, const std::stop_token& stop);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

private:
    int descriptor_;
};

/// Tells a file from one that has taken its name.
struct FileIdentity {
    std::uint64_t inode = 0;
    std::int64_t modified = 0;

    bool operator==(const FileIdentity&) const = default;
};

std::optional<FileIdentity> identityOf(const std::filesystem::path& path);

} // namespace fixpoint
