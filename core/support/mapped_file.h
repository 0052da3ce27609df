#pragma once

#include <filesystem>
#include <span>

namespace fixpoint {

/// A program that truncates the file kills this process, so only the runner has these.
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
