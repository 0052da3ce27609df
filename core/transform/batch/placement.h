#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// A *placement*: where the samples lie in a value of the batched model. The value keeps its rank,
/// and one axis grows: read in row-major order, that is `outer` blocks, each of which has all
/// samples in turn. A scalar becomes a vector.
struct SampleAxis {
    std::size_t axis = 0;
    std::int64_t outer = 1;

    auto operator<=>(const SampleAxis&) const = default;
};

/// The inputs that take a batch.
struct BatchInputs {
    /// With the axis of each.
    std::map<ValueId, std::size_t> inputs;
    /// The length of that axis in the source.
    std::int64_t fixed = 1;
    std::string name;
};

/// How many blocks of a value lie outside the samples. Placements that agree in this have their
/// elements in the same order.
inline Dim blocksOutside(const Shape& shape, SampleAxis placement)
{
    return product(std::span(shape).first(placement.axis)) * placement.outer;
}

} // namespace fixpoint
