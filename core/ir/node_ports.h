#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// The inputs and outputs of all nodes, side by side in memory. A pass over a large graph reads
/// these several times as fast as the nodes themselves.
class NodePorts {
public:
    /// What else the links and the kinds depend on.
    struct Traits {
        bool isConstant = false;
        bool isIdentity = false;
        bool hasBodies = false;

        static Traits of(const Node& node);
        bool operator==(const Traits&) const = default;
    };

    explicit NodePorts(const Model& model);
    /// Reads only the `edited` nodes, which are in ascending order.
    NodePorts(const Model& model, const NodePorts& earlier, std::span<const NodeId> edited);

    std::span<const ValueId> inputs(NodeId node) const
    {
        const Entry& entry = entries_[node.index];
        return {values_.data() + entry.firstInput, values_.data() + entry.firstOutput};
    }

    std::span<const ValueId> outputs(NodeId node) const
    {
        const Entry& entry = entries_[node.index];
        return {values_.data() + entry.firstOutput, values_.data() + entry.end};
    }

    Traits traits(NodeId node) const { return entries_[node.index].traits; }

private:
    struct Entry {
        std::uint32_t firstInput = 0;
        std::uint32_t firstOutput = 0;
        std::uint32_t end = 0;
        Traits traits;
    };

    void add(const Node& node);
    void copyUpTo(std::size_t end, const NodePorts& earlier);

    std::vector<Entry> entries_;
    std::vector<ValueId> values_;
};

} // namespace fixpoint
