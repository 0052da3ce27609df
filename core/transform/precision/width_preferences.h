#pragma once

#include "core/edit/draft.h"

// Lowering the precision is one fixed point, for float16 and for quantising. Every node starts at
// its narrowest, and preferences widen it, each with a reason, until nothing changes.

namespace fixpoint {

/// The patterns of the rewrites that record a preference.
inline constexpr std::string_view keepsSingle = "keep float32";
inline constexpr std::string_view widensLayer = "widen layer";

struct WidthPreference {
    NodeId node;
    /// How many steps above its narrowest form.
    std::size_t width = 1;
    /// Both follow the node's description: "stays float32", since it "normalises".
    std::string outcome;
    std::string reason;
    /// The neighbour from which it spread; no id where it starts here.
    NodeId from;
    std::size_t round = 0;
};

class WidthPreferences {
public:
    /// It counts only where it widens the node. One that has spread is a round later than its
    /// source.
    void prefer(WidthPreference preference);

    /// 0 where nothing has widened it.
    std::size_t widthOf(NodeId node) const;
    /// In the order in which they were stated.
    std::span<const WidthPreference> all() const { return stated_; }
    /// As rewrites of that pattern, round by round, for the timeline and Why.
    void record(Draft& draft, std::string_view pattern) const;

private:
    std::vector<WidthPreference> stated_;
    /// For each node, the position of its widest.
    std::unordered_map<NodeId, std::size_t> widest_;
};

/// All that a user may call a node by: its operator, its own name, and each module that it lies in.
std::vector<std::string_view> namesOf(const Model& model, NodeId id);

} // namespace fixpoint
