#pragma once

#include "fixpoint/fixpoint.h"

namespace fixpoint::cli {

enum class ExitStatus { Clean = 0, HasErrors = 1, CouldNotRun = 2 };

/// What `simplify` takes from onnxsim's command line.
struct OnnxsimArguments {
    /// All that needs no parsing.
    api::OnnxsimRequest request;
    /// Each is NAME:1,3,224,224, where the only input needs no name.
    std::vector<std::string> inputShapes;
    std::vector<std::string> testShapes;
    /// Each is NAME:FILE.
    std::vector<std::string> inputFiles;
};

/// The flags of all commands; each reads its own.
struct Arguments {
    std::string model;
    std::string output;
    std::string script;
    std::string value;
    std::string other;
    std::optional<std::int64_t> axis;
    api::VerifyRequest verify;
    OnnxsimArguments onnxsim;
    std::string weights;
    std::vector<std::string> bindings;
    std::vector<std::string> inputs;
    std::vector<std::string> providerOptions;
    /// The name of a transform, and those of its flags that were given.
    std::string transform;
    std::map<std::string, api::Argument> parameters;
    /// Each is a model, or NAME=FILE for an expected output.
    std::vector<std::string> references;
    /// What `reduce` runs.
    std::vector<std::string> command;
    std::size_t layers = 1;
    std::vector<std::string> operatorFiles;
    bool asksForFusion = false;
    bool guesses = false;
    bool checks = true;
    bool collapse = false;
    bool json = false;
    bool force = false;
};

// Each throws a Refusal where it cannot run.

/// Reads the NAME=SIZE pairs of a flag.
std::map<std::string, std::int64_t> parseSizes(std::string_view flag,
                                               const std::vector<std::string>& pairs);

ExitStatus inferCommand(const Arguments& arguments);
ExitStatus traceCommand(const Arguments& arguments);
ExitStatus explainCommand(const Arguments& arguments);
ExitStatus editCommand(const Arguments& arguments);
ExitStatus transformCommand(const Arguments& arguments);
ExitStatus simplifyCommand(const Arguments& arguments);
ExitStatus fixCommand(const Arguments& arguments);
ExitStatus verifyCommand(const Arguments& arguments);
ExitStatus answerCommand(const Arguments& arguments);
ExitStatus setupCommand(const Arguments& arguments);
ExitStatus narrowCommand(const Arguments& arguments);
ExitStatus harmCommand(const Arguments& arguments);
ExitStatus reduceCommand(const Arguments& arguments);
ExitStatus costCommand(const Arguments& arguments);
ExitStatus profileCommand(const Arguments& arguments);
ExitStatus checkCommand(const Arguments& arguments);
ExitStatus diffCommand(const Arguments& arguments);
ExitStatus renderCommand(const Arguments& arguments);

} // namespace fixpoint::cli
