#pragma once

#include "core/ir/ids.h"
#include "core/ops/rule_host.h"

// A function is inferred once for each call, so a node or value can have several places in an
// analysis. These ids hold for one analysis only.

namespace fixpoint {

/// One instance of a graph: the main graph, a body, or a call of a function.
using ScopeId = Id<struct ScopeTag>;
/// A node in a scope.
using SiteId = Id<struct SiteTag>;
/// A value in a scope.
using SlotId = Id<struct SlotTag>;

inline constexpr ScopeId mainScope{0};

struct Scope {
    GraphId graph;
    ScopeId parent;
    /// The node in `parent` that holds the body or calls the function.
    NodeId caller;
    bool isCall = false;
    /// The weakest reach on the way from the main graph.
    Reach reach = Reach::Always;
    std::uint32_t firstSite = 0;
    std::uint32_t firstSlot = 0;
    std::vector<ScopeId> children;
};

} // namespace fixpoint
