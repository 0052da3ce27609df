#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Copies nodes, with their bodies, from any model into a draft. Copies get free names.
class GraphCopy {
public:
    /// `prefix` starts the name of every copied node and value.
    GraphCopy(const Model& source, Draft& draft, std::string prefix = {});

    /// Says what a value of the source stands for. Any other gets a copy when it is first met.
    void map(ValueId source, ValueId target) { values_[source] = target; }
    bool isMapped(ValueId source) const { return values_.contains(source); }
    /// Gives attribute references their values, as in a call of a function.
    void resolveReferences(std::span<const Attribute> given, std::span<const Attribute> defaults);

    ValueId value(ValueId source, GraphId target);
    NodeId node(NodeId source, GraphId target);
    /// The initializers and nodes of a graph.
    void contents(GraphId source, GraphId target);
    /// Replaces a node of the draft by the contents of a graph, whose outputs become the node's.
    void splice(GraphId source, NodeId replaced);
    /// Replaces a node of the draft by one of its own bodies, which has no inputs.
    static void inlineBody(Draft& draft, NodeId owner, GraphId body);

private:
    GraphId body(GraphId source, GraphId parent);
    std::optional<Attribute> attribute(const Attribute& source, GraphId graph);

    Model source_;
    Draft& draft_;
    std::string prefix_;
    /// A body that is copied within its own model. What it captures stays as it is.
    GraphId root_;
    std::unordered_map<ValueId, ValueId> values_;
    std::unordered_map<GraphId, GraphId> bodies_;
    std::optional<std::vector<Attribute>> arguments_;
};

} // namespace fixpoint
