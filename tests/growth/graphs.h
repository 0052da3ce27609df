#pragma once

#include "core/ir/model.h"

namespace fixpoint::growth {

/// A shape of graph that can be made at any size.
struct GraphShape {
    std::string_view name;
    /// `size` is about the number of nodes, or of whatever the shape has many of.
    Model (*make)(std::size_t size);
    /// One with errors or unknown operators cannot be run.
    bool runs = true;
};

std::span<const GraphShape> graphShapes();

} // namespace fixpoint::growth
