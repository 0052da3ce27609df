#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// What a graph does with an input, as far as that tells which numbers to give it.
struct InputUse {
    /// The size of the smallest table that its elements pick from.
    std::optional<std::int64_t> indexLimit;
    /// The numbers that it is compared with, such as a sample rate. The nearest comes first.
    std::vector<double> thresholds;
    /// An image that is scaled far down at once, and so comes as pixels from 0 to 255.
    bool takesRawPixels = false;

    /// Adds what another graph does with the same input.
    void merge(const InputUse& other);
};

/// By the name of the input.
using InputUses = std::map<std::string, InputUse>;

InputUses inputUsesOf(const TypedGraph& types);

} // namespace fixpoint
