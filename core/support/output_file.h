#pragma once

#include "core/support/bytes.h"

namespace fixpoint {

/// Where a write to `path` lands: at the end of its symbolic links. A link to a blob of a Hugging
/// Face cache is replaced instead, since the blob's name is the hash of its contents.
std::filesystem::path writtenPath(const std::filesystem::path& path);

bool isWritable(const std::filesystem::path& path);

/// A file that appears under its name whole, on `commit`, or not at all. Until then it has no name,
/// so a process that is killed leaves nothing. Only where the file system cannot do that does it
/// have a hidden one.
class OutputFile {
public:
    /// It takes over the permissions of the file that it is to replace.
    static Result<std::unique_ptr<OutputFile>> create(const std::filesystem::path& path);
    /// For a file whose name is not yet known. Errors call it `shownAs`.
    static Result<std::unique_ptr<OutputFile>> createIn(const std::filesystem::path& folder,
                                                        const std::filesystem::path& shownAs);

    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Does nothing where `other` does not exist.
    void copyPermissionsOf(const std::filesystem::path& other);
    Result<> write(std::string_view bytes);
    Result<> write(const Bytes& bytes);
    /// Waits until all is on the disk, which is the slow part of a commit.
    Result<> flush();
    Result<> commit();
    /// `target` must lie in the file's folder.
    Result<> commitAs(const std::filesystem::path& target);

private:
    OutputFile(int descriptor, std::filesystem::path hiddenName, std::filesystem::path target);

    bool linkAs(const std::filesystem::path& name) const;

    int descriptor_;
    std::filesystem::path hiddenName_;
    std::filesystem::path target_;
};

/// While this lives, Ctrl+C and other requests to end wait, if they go to this thread.
class Uninterrupted {
public:
    Uninterrupted();
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted();

private:
    struct Mask;
    std::unique_ptr<Mask> earlier_;
};

} // namespace fixpoint
