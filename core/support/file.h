#pragma once

#include "core/support/error.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace fixpoint {

/// Bytes that any thread can read by offset.
class ByteSource {
public:
    virtual ~ByteSource() = default;

    virtual std::uint64_t size() const = 0;
    virtual Result<> read(std::uint64_t offset, std::span<char> into) const = 0;
};

/// A file held open. It stays readable after it is replaced by a rename.
class InputFile final : public ByteSource {
public:
    static Result<std::shared_ptr<const InputFile>> open(const std::filesystem::path& path);

    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile() override;

    const std::filesystem::path& path() const { return path_; }
    int descriptor() const { return descriptor_; }
    std::uint64_t size() const override { return size_; }
    Result<> read(std::uint64_t offset, std::span<char> into) const override;

    /// Fails where another program has written to the file since it was opened.
    Result<> checkUnchanged() const;

private:
    InputFile(int descriptor, std::filesystem::path path);

    int descriptor_;
    std::filesystem::path path_;
    std::uint64_t size_ = 0;
    std::int64_t modified_ = 0;
};

/// Tells cheaply whether a file is still what it was. One that is missing has zeros.
struct FileStamp {
    std::filesystem::path path;
    std::uint64_t size = 0;
    /// In milliseconds since 1970.
    std::int64_t modified = 0;

    /// With the absolute path.
    static FileStamp of(const std::filesystem::path& path);
    bool operator==(const FileStamp&) const = default;
};

/// Reads a whole file, and refuses one of more than `limit` bytes.
Result<std::string> readFile(const std::filesystem::path& path, std::uint64_t limit);
/// For Fixpoint's own files. What a user names goes through core/io/output_guard.h.
Result<> writeFile(const std::filesystem::path& path, std::string_view bytes);

} // namespace fixpoint
