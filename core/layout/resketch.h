#pragma once

#include "core/layout/diagram.h"

namespace fixpoint {

/// A diagram that starts with finished boxes of an older one. The rest is a sketch.
struct Resketch {
    Diagram diagram;
    std::size_t keptBoxes = 0;
    std::size_t keptEdges = 0;
    /// The boxes of the older diagram that were not kept, in ascending order.
    std::vector<BoxId> dropped;
};

/// Sketches only the boxes that an edit touched, and those that read from them. Nothing where the
/// edit reaches a body, a collapsed module or the graph's lists of inputs and outputs.
/// `old` hides no node, and `modules` are its own, carried over.
std::optional<Resketch> resketch(const Diagram& old, const ModelIndex& before,
                                 const ModelIndex& after,
                                 const std::shared_ptr<const ModuleTree>& modules);

} // namespace fixpoint
