#pragma once

#include "core/support/bytes.h"

#include <map>

namespace fixpoint {

/// The data files beside a model, each opened once.
class ExternalFiles {
public:
    /// Without a folder, as for pasted text, no file is reached.
    explicit ExternalFiles(std::optional<std::filesystem::path> folder);

    /// Without a length, the data runs to the end of the file.
    Result<Bytes> find(const std::string& location, std::uint64_t offset,
                       std::optional<std::uint64_t> length);

private:
    Result<Bytes> open(const std::string& location) const;

    std::optional<std::filesystem::path> folder_;
    std::map<std::string, Result<Bytes>> files_;
};

} // namespace fixpoint
