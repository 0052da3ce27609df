#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// One input of a node.
struct Use {
    NodeId node;
    std::uint32_t input = 0;

    bool operator==(const Use&) const = default;
};

/// Where a value comes from. A value may be both an input and an initializer, or nothing at all.
struct Definition {
    static constexpr std::uint32_t none = UINT32_MAX;

    NodeId producer;
    std::uint32_t output = 0;         ///< among the producer's outputs
    std::uint32_t input = none;       ///< among its graph's inputs
    std::uint32_t initializer = none; ///< among its graph's initializers
    std::uint32_t slot = 0;           ///< among its graph's values
    bool isOutput = false;            ///< of its own graph or of a body inside it

    bool isInput() const { return input != none; }
    bool isInitializer() const { return initializer != none; }
    bool exists() const { return producer || isInput() || isInitializer(); }
};

struct GraphIndex {
    /// Producers before consumers, and otherwise as in the file. A cycle is cut at one place.
    std::vector<NodeId> order;
    /// By slot.
    std::vector<ValueId> values;
    /// The outer values that this graph, or a body inside it, reads.
    std::vector<ValueId> captures;
    /// The first node that stands before one of its producers in the file.
    NodeId firstUnsorted;
    /// Where cycles were cut: each of these nodes reads a value that depends on it.
    std::vector<std::pair<NodeId, ValueId>> cycles;
    /// Outputs that define a value a second time.
    std::vector<std::pair<NodeId, ValueId>> redefinitions;
    /// The node that holds a body.
    NodeId owner;
};

/// The nodes of both snapshots that they do not share: the edited ones, and a few neighbours.
std::vector<NodeId> perhapsEditedNodes(const Model& earlier, const Model& later);

/// The links that a snapshot implies, built once in linear time.
class ModelIndex {
public:
    explicit ModelIndex(Model model);

    const Model& model() const { return model_; }
    /// The index of a later snapshot with the same links, at the cost of a copy. Nothing where an
    /// edit changed more than the attributes, operators and initializers of the main graph.
    std::optional<ModelIndex> carriedOverTo(const Model& later) const;
    /// The main graph, the functions and all bodies, each after the graph around it.
    std::span<const GraphId> graphs() const { return graphIds_; }
    const GraphIndex& graph(GraphId graph) const { return graphs_[graph.index]; }
    const Definition& definition(ValueId value) const { return definitions_[value.index]; }
    /// In any graph that sees the value.
    std::span<const Use> uses(ValueId value) const;

    bool contains(NodeId node) const;
    /// Whether anything defines, reads or returns the value.
    bool contains(ValueId value) const;
    /// In its graph's `order`.
    std::uint32_t position(NodeId node) const { return positions_[node.index]; }
    /// A node's inputs, and the values that its bodies capture.
    std::vector<ValueId> reads(NodeId node) const;

    const Tensor* initializerOf(ValueId value) const;
    /// An initializer that the caller cannot override, or the output of a Constant node.
    bool isStoredConstant(ValueId value) const;
    /// The first with this name, outer graphs first; or no id.
    NodeId findNode(std::string_view name) const;
    ValueId findValue(std::string_view name) const;

private:
    void addGraph(GraphId graph);
    void indexUses();
    void sort(GraphId graph);

    Model model_;
    std::vector<GraphId> graphIds_;
    std::vector<GraphIndex> graphs_;
    std::vector<Definition> definitions_;
    std::vector<std::uint32_t> positions_;
    std::vector<bool> hasBodies_;
    std::vector<std::uint32_t> firstUse_;
    std::vector<Use> uses_;
};

} // namespace fixpoint
