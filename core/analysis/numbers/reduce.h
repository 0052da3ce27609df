#pragma once

#include "core/analysis/numbers/verify.h"

namespace fixpoint {

/// Nothing where all goes well, and else how it fails.
using FailureTest =
    std::function<std::optional<std::string>(const Model& model, const NamedTensors& inputs)>;

/// With default options, as users run it.
FailureTest failsInRuntime(RunSettings settings, const Context& context);
/// In its words, {} stands for the model's file and {inputs} for an .npz file of its inputs.
FailureTest failsInCommand(std::vector<std::string> command, const Context& context);

struct Reduction {
    Model model;
    /// What the whole model computed at the places where it was cut.
    NamedTensors inputs;
    std::string failure;
    std::size_t nodesBefore = 0;
    int runs = 0;
};

/// The fewest nodes of the main graph on which the test still fails.
Result<Reduction> reduce(const Model& model, const VerifyOptions& options, const FailureTest& fails,
                         const Context& context);

/// Writes the model, and beside it its inputs with the ending .npz.
Result<> saveReduction(const Reduction& reduction, const std::filesystem::path& path);

std::string toString(const Reduction& reduction);

} // namespace fixpoint
