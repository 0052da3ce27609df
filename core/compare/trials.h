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

/// Ordinary trials on a few samples from all over the list. Throws a Refusal where none can be
/// read.
std::vector<Trial> trialsOn(const Samples& samples, const Pairing& pairing, const Context& context);
/// The made-up trials beside samples, none of which judges rounding.
std::vector<Trial> extremeTrialsFor(const Pairing& pairing, std::uint64_t seed);

} // namespace fixpoint
