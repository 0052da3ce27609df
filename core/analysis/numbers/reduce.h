#pragma once

#include "core/analysis/numbers/failure_tests.h"

namespace fixpoint {

struct Reduction {
    Model model;
    /// What the whole model computed at the places where it was cut.
    NamedTensors inputs;
    std::string failure;
    std::size_t nodesBefore = 0;
    int runs = 0;
    /// For a difference between two models: the other's part, which takes the same inputs.
    std::optional<Model> other;
};

/// The fewest nodes of the main graph on which the test still fails in the same way. It refuses a
/// test that fails on any model.
Result<Reduction> reduce(const Model& model, const VerifyOptions& options, const FailureTest& fails,
                         const Context& context);

/// The parts of two models, the second in `options.against`, around the origin of a difference.
Result<Reduction> reduceDifference(const Model& model, const VerifyOptions& options,
                                   const Context& context);

/// Follows the command's failure if there is a command, else a difference from the options' other
/// model or settings, and else a failure in ONNX Runtime.
Result<Reduction> reduceAsAsked(const Model& model, const VerifyOptions& options,
                                const std::vector<std::string>& command, const Context& context);

/// A part never replaces a whole. The files beside it, which the user has not named, replace only
/// those of an earlier part.
Result<> checkReductionOutput(const std::filesystem::path& path, const Model& model,
                              const VerifyOptions& options);
/// Writes the model, its inputs with the ending .npz, and any other part with .other.onnx.
Result<> saveReduction(const Reduction& reduction, const std::filesystem::path& path);

std::string toString(const Reduction& reduction);

} // namespace fixpoint
