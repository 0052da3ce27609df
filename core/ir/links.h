#pragma once

#include "core/ir/node_ports.h"

namespace fixpoint {

/// One input of a node.
struct Use {
    NodeId node;
    std::uint32_t input = 0;

    auto operator<=>(const Use&) const = default;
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
    bool operator==(const Definition&) const = default;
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

    bool operator==(const GraphIndex&) const = default;
};

/// What the wiring of a snapshot implies, built in linear time. ModelIndex reads it.
struct Links {
    static constexpr std::uint32_t noPosition = UINT32_MAX;

    static Links of(const Model& model, NodePorts ports);

    bool holds(NodeId node) const
    {
        return node.index < positions.size() && positions[node.index] != noPosition;
    }

    std::span<const Use> usesOf(ValueId value) const
    {
        return {uses.data() + firstUse[value.index], uses.data() + firstUse[value.index + 1]};
    }

    /// A node's inputs, and the values that its bodies capture.
    std::vector<ValueId> readsOf(const Node& node) const;

    /// Makes a node the producer of its outputs. Returns those that were defined already.
    std::vector<ValueId> defineOutputs(NodeId node);

    NodePorts ports;
    std::vector<GraphId> graphIds;
    std::vector<GraphIndex> graphs;
    std::vector<Definition> definitions;
    /// By node.
    std::vector<std::uint32_t> positions;
    std::vector<std::uint32_t> firstUse;
    std::vector<Use> uses;
};

} // namespace fixpoint
