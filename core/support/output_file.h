#pragma once

#include "core/support/file.h"

namespace fixpoint {

/// A file that appears under its name whole, on `commit`, or not at all.
class OutputFile {
public:
    static Result<std::unique_ptr<OutputFile>> create(const std::filesystem::path& path);

    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    Result<> write(std::string_view bytes);
    Result<> commit();

private:
    OutputFile(int descriptor, std::filesystem::path temporary, std::filesystem::path target);

    int descriptor_;
    std::filesystem::path temporary_;
    std::filesystem::path target_;
};

} // namespace fixpoint
