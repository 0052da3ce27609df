#pragma once

#include "core/rewrite/live_graph.h"

namespace fixpoint {

/// One way in which nodes differ from a pattern that they nearly match.
struct Flaw {
    /// "Cast 'down' stands in between".
    std::string clause;
    /// The node that is not as the pattern has it, if there is one.
    NodeId node;
    /// How many nodes must match for the likeness to be more than chance.
    std::size_t weight = 0;
};

/// What the names of a pattern stand for.
struct PatternMatch {
    /// From the pattern to the graph. A name in an alternative that was not taken is missing.
    std::map<ValueId, ValueId> values;
    std::vector<Attribute> attributes;
    /// The nodes of the graph, each after one that reads it. Constants are left out.
    std::vector<NodeId> nodes;
    std::vector<Flaw> flaws;
};

enum class Fit {
    Exact,
    /// A node may have any attributes, and more inputs than the text has.
    Loose,
};

/// Nodes to look for, which end in the last one. They are written as docs/patterns.md says.
class NodePattern {
public:
    /// Throws a Refusal where the nodes are no pattern.
    explicit NodePattern(Model nodes, Fit fit = Fit::Exact);

    const ModelIndex& index() const { return index_; }
    Fit fit() const { return fit_; }
    const Node& root() const { return index_.model().nodes[index_.model().main().nodes->back()]; }
    /// The nodes that define a value, in the order of the text.
    std::span<const NodeId> alternativesFor(ValueId value) const;

    using Acceptor = std::function<bool(const PatternMatch&)>;
    /// The first match that ends in the node and is accepted.
    std::optional<PatternMatch> matchAt(const LiveGraph& graph, NodeId node,
                                        const Acceptor& accepts, std::size_t mostFlaws = 0) const;

private:
    void checkAllLeadToRoot() const;

    ModelIndex index_;
    Fit fit_;
    std::map<ValueId, std::vector<NodeId>> alternatives_;
    std::vector<NodeId> roots_;
};

} // namespace fixpoint
