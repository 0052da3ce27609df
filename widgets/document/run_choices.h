#pragma once

#include "core/compare/judge.h"
#include "core/run/given_inputs.h"

namespace fixpoint {

/// What the user has chosen for the runs of a document.
struct RunChoices {
    VerifyOptions options;
    InputSources inputs;

    /// With the inputs read, which takes time. Throws a Refusal where one cannot be.
    VerifyOptions optionsFor(const Model& model, std::vector<std::string>* notes = nullptr) const;
    /// The same for the check of an edit, with nothing to compare with yet.
    Result<VerifyOptions> checkingFor(const Model& model) const;
};

} // namespace fixpoint
