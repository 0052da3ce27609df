#pragma once

#include "core/repair/diagnosis.h"

// Changes that might resolve a problem. Nothing here is checked yet.

namespace fixpoint {

struct Candidate {
    Fix fix;
    /// How unlikely it is that this was the mistake; about 1 for a small slip.
    double cost = 1;
    /// Where it applies, in the analysis: the node, or the constant or input.
    SiteId site;
    SlotId slot;
};

/// The values that feed a node, the nearest first.
struct Cone {
    std::vector<SlotId> slots;
    /// For each, the value one step nearer to the node; none for the node's own inputs.
    std::unordered_map<SlotId, SlotId> towardsFailure;
    std::unordered_map<SlotId, int> distance;
};

Cone coneOf(const TypedGraph& types, SiteId site);

/// Other attributes and constants for the failing node and those in its cone.
std::vector<Candidate> causeCandidates(const TypedGraph& types, const Problem& problem,
                                       const Cone& cone);
/// Nodes to put in front of the failing one.
std::vector<Candidate> patchCandidates(const TypedGraph& types, const Problem& problem);
/// For problems of wiring, signatures and declarations.
std::vector<Candidate> structureCandidates(const TypedGraph& types, const Problem& problem);

/// From -1 to 1: how far the nodes that repeat this one in other layers speak for a new attribute.
double supportOfTwins(const TypedGraph& types, NodeId node, const Attribute& attribute);

} // namespace fixpoint
