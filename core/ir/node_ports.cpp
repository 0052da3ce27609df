#include "core/ir/node_ports.h"

namespace fixpoint {

NodePorts::Traits NodePorts::Traits::of(const Node& node)
{
    return {node.is("Constant"), node.is("Identity"), fixpoint::hasBodies(node.attributes)};
}

NodePorts::NodePorts(const Model& model)
{
    entries_.reserve(model.nodes.size());
    values_.reserve(3 * model.nodes.size());
    for (std::size_t node = 0; node < model.nodes.size(); ++node)
        add(model.nodes[NodeId{node}]);
}

NodePorts::NodePorts(const Model& model, const NodePorts& earlier, std::span<const NodeId> edited)
{
    entries_.reserve(model.nodes.size());
    values_.reserve(earlier.values_.size() + 4 * edited.size());
    for (const NodeId node : edited) {
        if (node.index >= model.nodes.size())
            break;
        copyUpTo(node.index, earlier);
        add(model.nodes[node]);
    }
    copyUpTo(model.nodes.size(), earlier);
}

void NodePorts::add(const Node& node)
{
    const auto first = static_cast<std::uint32_t>(values_.size());
    for (const auto* ports : {&node.inputs, &node.outputs}) {
        for (const ValueId value : *ports)
            values_.push_back(value);
    }
    entries_.push_back({first, static_cast<std::uint32_t>(first + node.inputs.size()),
                        static_cast<std::uint32_t>(values_.size()), Traits::of(node)});
}

void NodePorts::copyUpTo(std::size_t end, const NodePorts& earlier)
{
    if (end == entries_.size())
        return;
    const auto run = std::span(earlier.entries_).subspan(entries_.size(), end - entries_.size());
    const std::uint32_t from = run.front().firstInput;
    const auto to = static_cast<std::uint32_t>(values_.size());
    values_.append_range(std::span(earlier.values_).subspan(from, run.back().end - from));
    for (const Entry& entry : run)
        entries_.push_back({entry.firstInput - from + to, entry.firstOutput - from + to,
                            entry.end - from + to, entry.traits});
}

} // namespace fixpoint
