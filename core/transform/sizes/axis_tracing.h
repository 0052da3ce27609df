#pragma once

#include "core/infer/types/typed_graph.h"

// Following one input axis, called the size, through a graph.

namespace fixpoint {

bool mentions(Dim dim, std::string_view size);
/// The first axis whose dimension depends on the size.
std::optional<std::size_t> axisWith(const Type& type, std::string_view size);

struct AxisGuess {
    std::size_t axis = 0;
    /// False where the numbers fit another axis just as well.
    bool isSure = true;
};

/// The axis of a Reshape's output that the size belongs in. `types` has the size as a name, and
/// `target` is the output's shape at the number `fixed` that the size had.
std::optional<AxisGuess> axisAfterReshape(const TypedGraph& types, SiteId reshape,
                                          const Shape& target, const Symbol& size,
                                          std::int64_t fixed);

/// Whether the node makes one slice along the size depend on another.
bool mixesSlices(const TypedGraph& types, SiteId site, std::string_view size);

} // namespace fixpoint
