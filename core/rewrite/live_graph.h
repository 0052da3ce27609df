#pragma once

#include "core/edit/draft.h"
#include "core/infer/types/callee.h"

namespace fixpoint {

/// The links and types of a draft, kept true while a Rewriter changes it. Patterns read this.
class LiveGraph {
public:
    /// The draft must have nothing pending.
    explicit LiveGraph(Draft& draft);

    const Model& model() const { return draft_.model(); }
    /// A change of the model may move the node, so a pattern copies what it needs afterwards.
    const Node& node(NodeId id) const { return model().nodes[id]; }
    bool contains(NodeId id) const { return nodes_[id.index].isPresent; }
    /// Null for a call and an unknown operator.
    const Operator* op(NodeId id) const { return nodes_[id.index].op; }
    const Traits& traits(NodeId id) const { return traitsOf(op(id)); }
    /// Whether neither the node nor anything that it depends on breaks a rule.
    bool isSound(NodeId id) const { return nodes_[id.index].isSound; }
    /// What the node's rule found. Null where none ran.
    const Outcome* outcome(NodeId id) const { return nodes_[id.index].outcome; }
    /// Whether the types of its inputs have followed every change. They cannot follow one through
    /// a loop, a branch or a call; the next Rewriter knows them again.
    bool isCurrent(NodeId id) const;
    /// The node that holds the body in which this one lies; or no id.
    NodeId owner(NodeId id) const { return owners_[node(id).graph.index]; }

    NodeId producer(ValueId value) const { return values_[value.index].producer; }
    /// Whether a node computed the value at first, and none does now.
    bool hasLostProducer(ValueId value) const
    {
        return draft_.before().definition(value).producer && !producer(value);
    }
    const std::set<Use>& uses(ValueId value) const { return values_[value.index].uses; }
    /// Of any graph.
    bool isOutput(ValueId value) const { return values_[value.index].timesReturned > 0; }
    bool isNeeded(ValueId value) const
    {
        return value && (isOutput(value) || !uses(value).empty());
    }
    /// In a function, what is true in every call. Unknown for no value.
    const Type& type(ValueId value) const { return value ? *values_[value.index].type : unknown_; }
    /// Null for an input that is left empty.
    std::vector<const Type*> inputTypes(NodeId id) const;
    /// Its elements, where they are all known whole numbers.
    std::optional<std::vector<std::int64_t>> integers(ValueId value) const;
    /// The tensor of an initializer that no caller can override, or of a Constant node.
    std::optional<Tensor> constant(ValueId value) const;

    /// Where a node stands in the order of visits: after its producers, and before its bodies.
    using Rank = std::uint32_t;
    Rank rank(NodeId id) const { return nodes_[id.index].rank; }

    /// The producer of a value, if it is that standard operator; or no id.
    NodeId producerIf(ValueId value, std::string_view opType) const;
    /// Whether just one input reads it, in its own graph, and nothing returns it.
    bool hasOneReader(ValueId value) const;
    /// Whether the readers of a node's first output can read `source` instead. A graph's output
    /// keeps its name, which only a node of its own graph can take over.
    bool canBypass(NodeId id, ValueId source) const;
    /// Its one element, where that is a known number and the value has no more axes than `rank`.
    std::optional<double> scalar(ValueId value, std::size_t rank = maxRank) const;

    /// The attribute or its default; `fallback` where there is neither.
    template <class T>
    T attribute(NodeId id, std::string_view name, const T& fallback = {}) const
    {
        const Attribute* found =
            op(id) ? op(id)->signature->attributeOrDefault(node(id).attributes, name) : nullptr;
        return found && found->get<T>() ? *found->get<T>() : fallback;
    }

protected:
    /// Takes in what the draft has gained since the last call, and returns the new nodes.
    std::vector<NodeId> adoptAdditions(Rank rank);
    /// Enters a node's inputs and outputs into the links, or takes them out.
    void link(NodeId id);
    void unlink(NodeId id);
    /// Takes out a node with all in its bodies, and returns what they read.
    std::vector<ValueId> forget(NodeId id);
    void moveUse(Use use, ValueId to);
    void noteInitializer(ValueId value, const Tensor& tensor);
    /// Runs the node's rule again, and returns the outputs of which something else is known now.
    std::vector<ValueId> retype(NodeId id);

    Draft& draft_;

private:
    struct NodeState {
        const Operator* op = nullptr;
        const Outcome* outcome = nullptr;
        Rank rank = 0;
        bool isPresent = false;
        bool isSound = true;
    };

    struct ValueState {
        const Type* type = nullptr;
        NodeId producer;
        std::set<Use> uses;
        std::optional<Shared<Tensor>> initializer;
        int timesReturned = 0;
        bool isOutdated = false;
    };

    void linkGraph(GraphId graph, Rank& next);
    void takeTypes(const TypedGraph& types);
    void countOutputs(GraphId graph, int change);
    void markOutdated(std::span<const ValueId> values, std::vector<ValueId>& changed);

    OutcomeCache cache_;
    const Type& unknown_ = *cache_.intern({});
    std::vector<NodeState> nodes_;
    std::vector<ValueState> values_;
    /// By graph.
    std::vector<NodeId> owners_;
    /// By graph: how many of its initializers are taken in.
    std::vector<std::size_t> initializerCounts_;
};

} // namespace fixpoint
