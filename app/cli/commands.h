#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace fixpoint::cli {

enum class ExitStatus { Clean = 0, HasErrors = 1, CouldNotRun = 2 };

/// The flags of all commands; each reads its own.
struct Arguments {
    std::string model;
    std::string output;
    std::string script;
    std::string value;
    std::vector<std::string> bindings;
    bool json = false;
    bool force = false;
};

// A command that cannot run throws a Refusal.

ExitStatus infer(const Arguments& arguments);

} // namespace fixpoint::cli
