#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// Problems that one mistake explains, to be reported once.
struct Cause {
    /// The first of them. Its message also tells of the others.
    Problem problem;
    /// Of all of them, among the problems of the types.
    std::vector<std::size_t> positions;
};

/// In the order of their first problems. Errors share a cause where they read alike, where their
/// nodes are written for another opset, or where they mix the same two types of floats.
std::vector<Cause> causesOf(const TypedGraph& types);

/// How many causes are errors.
std::size_t errorCount(const TypedGraph& types);

} // namespace fixpoint
