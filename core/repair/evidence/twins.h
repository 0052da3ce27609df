#pragma once

#include "core/repair/evidence/proposal.h"

#include <unordered_set>

// Most models repeat a layer. A node's look is a hash of the node and of all within some depth
// above it, so nodes with one look are twins. A mistake gives the nodes below it looks that no
// other node has, and its repair takes them away.

namespace fixpoint {

/// The looks of the nodes of one model.
class Looks {
public:
    static constexpr std::size_t depths = 6;
    /// By depth: first those of operators and wiring alone, then those with the parameters too.
    using OfNode = std::array<std::size_t, 2 * depths>;

    explicit Looks(const TypedGraph& types);

    const OfNode& of(NodeId node) const { return looks_[node.index]; }
    std::size_t exact(NodeId node, std::size_t depth) const { return of(node)[depths + depth]; }
    /// For each node near and below a change, its looks after it.
    std::map<NodeId, OfNode> after(const Proposal& proposal, ScopeId scope) const;
    /// These nodes, and those whose looks depend on them.
    std::vector<NodeId> below(std::vector<NodeId> nodes) const;

private:
    const TypedGraph& types_;
    std::vector<OfNode> looks_;
};

/// What the repetition in a model, and in one to compare it with, says about changes.
class TwinLayers {
public:
    struct Support {
        /// How many more looks have a twin after the change.
        int gain = 0;
        /// Whether it makes an odd place like another one.
        bool isClear = false;
        /// A changed node's twin; empty where that lies in the other model.
        NodeId twin;

        /// Whether it makes a place unlike its twins, by more than chance.
        bool isClearLoss() const { return gain <= -8; }
    };

    /// `other` may be null.
    TwinLayers(const TypedGraph& types, const Looks& looks, const TypedGraph* other,
               const Looks* otherLooks);

    Support supportFor(const Proposal& proposal, ScopeId scope) const;
    /// The same for the result of an edit, which changed these nodes.
    Support supportFor(const Looks& after, std::vector<NodeId> changed) const;
    /// Whether the node is unlike any other, although what it reads has twins.
    bool isOdd(NodeId node) const;

private:
    struct Holders {
        int count = 0;
        NodeId first;
        NodeId last;
    };

    Support weigh(const std::map<NodeId, Looks::OfNode>& after) const;
    int countOf(std::size_t look) const;

    const ModelIndex& index_;
    const Looks& looks_;
    std::unordered_map<std::size_t, Holders> holders_;
};

/// Leaves out those that have their default.
std::size_t hashOfAttributes(const Node& node, const Operator* op);

} // namespace fixpoint
