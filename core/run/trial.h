#pragma once

#include "core/infer/options.h"
#include "core/run/runner.h"

namespace fixpoint {

/// What came of running a model, and of holding its outputs against those that it should give.
struct Trial {
    enum class Verdict { Same, Differs, Fails, NotCompared };

    Verdict verdict = Verdict::NotCompared;
    /// With the size of the error, or with why there is none to give.
    std::string sentence;

    bool isBad() const { return verdict == Verdict::Differs || verdict == Verdict::Fails; }
};

/// What a model should compute: the same as another model, or these outputs.
struct Reference {
    std::optional<Model> model;
    /// Any other input is random.
    NamedTensors inputs;
    NamedTensors outputs;

    bool isEmpty() const { return !model && outputs.empty(); }
};

/// Fails where the reference names ports that the model lacks, or has outputs without their inputs.
Result<> checkReference(const Model& model, const Reference& reference);

/// With an empty reference the model is only run. A size that only the reference model fixes takes
/// that number, unless `bindings` has it.
Trial tryAgainst(const Model& model, const Reference& reference, Bindings bindings,
                 const Context& context);

} // namespace fixpoint
