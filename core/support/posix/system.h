#pragma once

#include "core/support/bytes.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace fixpoint {

/// Says why the last system call failed.
inline std::unexpected<Error> systemFailure(std::string_view action,
                                            const std::filesystem::path& path)
{
    const std::string cause = std::generic_category().message(errno);
    return failure("Cannot {} {}: {}", action, inQuotes(path.string()), lowerCase(cause));
}

inline std::int64_t modificationTime(const struct stat& status)
{
    return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

inline Result<> writeAll(int descriptor, std::string_view bytes,
                         const std::filesystem::path& shownAs)
{
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0)
            return systemFailure("write", shownAs);
        bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    return {};
}

/// The same for bytes that may be in a file. The system copies those itself where it can, and some
/// file systems then share the blocks.
Result<> copyAll(int descriptor, const Bytes& bytes, const std::filesystem::path& path);

} // namespace fixpoint
