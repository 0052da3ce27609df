#pragma once

#include "core/rewrite/live_graph.h"

// Following one input axis, called the size, through a graph.

namespace fixpoint {

Dim atNumber(Dim dim, std::string_view size, std::int64_t number);
bool mentions(Dim dim, std::string_view size);
/// The first axis whose dimension depends on the size.
std::optional<std::size_t> axisWith(const Type& type, std::string_view size);

struct AxisGuess {
    std::size_t axis = 0;
    /// False where the numbers fit another axis just as well.
    bool isSure = true;
};

/// The axis that the size belongs in when a value is reshaped. `target` is the new shape at the
/// number `fixed` that the size had.
std::optional<AxisGuess> axisAfterReshape(const LiveGraph& graph, ValueId value,
                                          const Shape& target, const Symbol& size,
                                          std::int64_t fixed);

} // namespace fixpoint
