#pragma once

#include "core/compare/pairing.h"

namespace fixpoint {

/// The values of the main graph that are not proven equal to one of the other model, but seem to
/// stand for one. Between them lie the changed regions.
struct Twins {
    /// From the own model to the other.
    std::unordered_map<ValueId, ValueId> of;
    /// Those that the two models do not compute in one way from twins or proven values.
    ValueSet regionEnds;
    /// Where nodes that are alike read values which stand for others already, by the own node.
    std::vector<std::pair<NodeId, ValuePair>> rewired;
};

/// Follows nodes that are alike up from the outputs. Behind a change it goes on by name.
Twins twinsOf(const Pairing& pairing);

} // namespace fixpoint
