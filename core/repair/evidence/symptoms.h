#pragma once

#include "core/infer/types/typed_graph.h"

// What makes a model look wrong although its types agree.

namespace fixpoint {

/// The results, weights and inputs that nothing reads, in the order of their graphs. Small
/// constants do not count, nor do the further outputs of a node.
std::vector<ValueId> orphansOf(const ModelIndex& index);

/// How narrowly a model, inferred without bindings, confines its input sizes.
struct Confinement {
    explicit Confinement(const TypedGraph& unbound);

    std::size_t errors = 0;
    /// The sizes that must be one number, or that number or 1.
    std::set<std::pair<const Symbol*, std::int64_t>> pins;
    /// The distinct ones that are open.
    std::size_t conditions = 0;
    /// Reshapes that cut across axes, rather than splitting or joining whole ones.
    std::size_t tangles = 0;
};

/// Models with the same fingerprint compute the same. It sees through the ways of arriving at a
/// shape, and through nodes that only rearrange axes.
std::size_t fingerprintOf(const TypedGraph& types);

} // namespace fixpoint
