#pragma once

#include <filesystem>
#include <span>

namespace fixpoint {

/// Only for a file that no other program can truncate, which would kill this one.
class MappedFile {
public:
    /// Throws a Refusal where it cannot be mapped.
    explicit MappedFile(const std::filesystem::path& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    /// They cannot be written, although C libraries ask for them without `const`.
    std::span<char> bytes() const { return bytes_; }

private:
    std::span<char> bytes_;
};

} // namespace fixpoint
