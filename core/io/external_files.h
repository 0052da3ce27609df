#pragma once

#include "core/support/bytes.h"

#include <map>
#include <vector>

namespace fixpoint {

/// The absolute path with the links among its folders resolved, but not one at its end. Two paths
/// are the same entry of a folder where these are equal.
std::filesystem::path entryPath(const std::filesystem::path& path);

/// The data files beside a model, each opened once. For a model behind a symbolic link they lie
/// beside the link, or else beside its target.
class ExternalFiles {
public:
    /// Without a model file, as for pasted text, no file is reached.
    explicit ExternalFiles(std::optional<std::filesystem::path> modelFile);

    /// Without a length, the data runs to the end of the file.
    Result<Bytes> find(const std::string& location, std::uint64_t offset,
                       std::optional<std::uint64_t> length);

    /// The entry paths of all files that were asked for, and that the model may read.
    const std::vector<std::filesystem::path>& paths() const { return paths_; }

private:
    Result<Bytes> open(const std::string& location);

    std::optional<std::filesystem::path> modelFile_;
    std::map<std::string, Result<Bytes>> files_;
    std::vector<std::filesystem::path> paths_;
};

} // namespace fixpoint
