#pragma once

#include "core/compare/judge.h"

// The ways in which a model may fail, for `reduce` to follow.

namespace fixpoint {

struct Failure {
    std::string message;
    /// Equal for two failures that are the same. It leaves out numbers, which vary with the part.
    std::string signature;
};

/// Nothing where all goes well. Throws a Refusal where the test itself cannot be made.
using FailureTest =
    std::function<std::optional<Failure>(const Model& model, const NamedTensors& inputs)>;

/// With default options, as users run it.
FailureTest failsInRuntime(RunSettings settings, const Context& context);
/// In its words, {} stands for the model's file and {inputs} for an .npz file of its inputs. Of the
/// settings it takes the limit of time.
FailureTest failsInCommand(std::vector<std::string> command, const RunSettings& settings,
                           const Context& context);
/// Its outputs differ between the options' two settings.
FailureTest differsBetweenSettings(const VerifyOptions& options, const Context& context);

} // namespace fixpoint
