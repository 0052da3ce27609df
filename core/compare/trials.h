#pragma once

#include "core/compare/assessment.h"
#include "core/compare/pairing.h"
#include "core/run/sample_inputs.h"

namespace fixpoint {

/// One set of inputs for the model that leads.
struct Trial {
    /// Such as "on large numbers".
    std::string title;
    NamedTensors inputs;
    TrialKind kind = TrialKind::Ordinary;
};

/// The ordinary trial, in the given style, and then all that differ from it in a way which may show
/// a change. Throws a Refusal where an input cannot be made up.
std::vector<Trial> trialsFor(const Pairing& pairing, SampleStyle ordinary, std::uint64_t seed,
                             bool withExtremes);

} // namespace fixpoint
