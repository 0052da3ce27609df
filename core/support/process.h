#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <span>
#include <stop_token>

namespace fixpoint {

struct ProcessEnd {
    /// Meaningless after a signal.
    int status = 0;
    /// The name of the signal that killed it, or empty.
    std::string signal;
};

/// Runs a program to its end, with its output and errors in `log`. A stop request kills it.
Result<ProcessEnd> runProcess(const std::filesystem::path& program,
                              std::span<const std::string> arguments,
                              const std::filesystem::path& log, const std::stop_token& stop);

/// The folder of the running program.
std::filesystem::path programFolder();

bool outputIsTerminal();

/// A private folder that goes, with all in it, when this does.
class TemporaryFolder {
public:
    /// Throws a Refusal where none can be made.
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

} // namespace fixpoint
