#pragma once

#include <cstdint>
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
    std::string other;
    std::optional<std::int64_t> axis;
    std::optional<double> tolerance;
    std::uint64_t seed = 0;
    std::string weights;
    std::vector<std::string> bindings;
    std::vector<std::string> inputs;
    bool allValues = false;
    bool collapse = false;
    bool json = false;
    bool force = false;
};

// A command that cannot run throws a Refusal.

ExitStatus inferCommand(const Arguments& arguments);
ExitStatus traceCommand(const Arguments& arguments);
ExitStatus explainCommand(const Arguments& arguments);
ExitStatus editCommand(const Arguments& arguments);
ExitStatus fixCommand(const Arguments& arguments);
ExitStatus verifyCommand(const Arguments& arguments);
ExitStatus diffCommand(const Arguments& arguments);
ExitStatus renderCommand(const Arguments& arguments);

} // namespace fixpoint::cli
