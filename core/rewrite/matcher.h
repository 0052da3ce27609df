#pragma once

#include "core/rewrite/live_graph.h"

namespace fixpoint {

/// What the names of a pattern stand for.
struct Match {
    /// From the pattern to the graph. A name in an alternative that was not taken is missing.
    std::map<ValueId, ValueId> values;
    std::vector<Attribute> attributes;
    /// The nodes of the graph, each after one that reads it. Constants are left out.
    std::vector<NodeId> nodes;
};

/// Nodes to look for, which end in the last one. They are written as docs/patterns.md says.
class NodePattern {
public:
    /// Throws a Refusal where the nodes are no pattern.
    explicit NodePattern(Model nodes);

    const ModelIndex& index() const { return index_; }
    const Node& root() const { return index_.model().nodes[index_.model().main().nodes->back()]; }
    /// The nodes that define a value, in the order of the text.
    std::span<const NodeId> alternativesFor(ValueId value) const;

    using Acceptor = std::function<bool(const Match&)>;
    /// The first match that ends in the node and is accepted.
    std::optional<Match> matchAt(const LiveGraph& graph, NodeId node,
                                 const Acceptor& accepts) const;

private:
    void checkAllLeadToRoot() const;

    ModelIndex index_;
    std::map<ValueId, std::vector<NodeId>> alternatives_;
    std::vector<NodeId> roots_;
};

} // namespace fixpoint
