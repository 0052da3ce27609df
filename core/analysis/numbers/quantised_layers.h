#pragma once

#include "core/analysis/numbers/verify.h"

// For a quantised model, held against the float model that it came from. A layer is a node with its
// quantised weights, and the quantiser of its output.

namespace fixpoint {

struct LayerHarm {
    NodeId node;
    /// The error of the outputs once this layer alone is float again.
    double errorWithout = 0;
    /// One after another, they take it back to float, with the other model's weights.
    std::vector<Edit> edits;
    /// What would help, as a sentence. Empty where nothing stands out.
    std::string advice;
};

struct LayerRanking {
    /// Of the outputs, as the root of `harmOf`.
    double error = 0;
    /// The most harmful first.
    std::vector<LayerHarm> layers;
    /// The version that ran.
    std::string runtime;
};

/// Takes one run for each layer. `comparison` must have run both models.
Result<LayerRanking> rankQuantisedLayers(const Verification& comparison,
                                         const RunSettings& settings, const Context& context);

} // namespace fixpoint
