#include "core/transform/target/cut.h"

#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

/// The nodes of the main graph that are, or hold, these.
std::set<NodeId> inMainGraph(const ModelIndex& index, const std::set<NodeId>& nodes)
{
    std::set<NodeId> outer;
    for (NodeId node : nodes) {
        while (node && index.model().nodes[node].graph != Model::mainGraph)
            node = index.graph(index.model().nodes[node].graph).owner;
        if (node)
            outer.insert(node);
    }
    return outer;
}

std::set<NodeId> withAllAfter(const ModelIndex& index, std::set<NodeId> nodes)
{
    for (const NodeId node : index.graph(Model::mainGraph).order) {
        if (std::ranges::any_of(index.reads(node), [&](ValueId input) {
                return nodes.contains(index.definition(input).producer);
            }))
            nodes.insert(node);
    }
    return nodes;
}

std::set<NodeId> withAllBefore(const ModelIndex& index, std::set<NodeId> nodes)
{
    for (const NodeId node : index.graph(Model::mainGraph).order | std::views::reverse) {
        for (const ValueId input :
             nodes.contains(node) ? index.reads(node) : std::vector<ValueId>()) {
            if (const NodeId producer = index.definition(input).producer)
                nodes.insert(producer);
        }
    }
    return nodes;
}

/// The names of the computed values that cross between these nodes and the others.
std::set<std::string> valuesAcross(const ModelIndex& index, const std::set<NodeId>& side)
{
    std::set<std::string> names;
    for (const NodeId node : index.graph(Model::mainGraph).order) {
        for (const ValueId input : index.reads(node)) {
            const NodeId producer = index.definition(input).producer;
            if (producer && !index.isStoredConstant(input) &&
                side.contains(producer) != side.contains(node))
                names.insert(inQuotes(index.model().values[input].name));
        }
    }
    return names;
}

} // namespace

std::string adviceOnCut(const ModelIndex& index, const std::set<NodeId>& nodes)
{
    constexpr std::size_t mostValues = 12;
    const std::set<NodeId> outer = inMainGraph(index, nodes);
    const std::set<NodeId> tail = withAllAfter(index, outer);
    const std::set<NodeId> head = withAllBefore(index, outer);
    const bool takesTail = tail.size() <= head.size();
    const std::set<NodeId>& left = takesTail ? tail : head;
    const std::set<std::string> values = valuesAcross(index, left);
    if (values.empty() || values.size() > mostValues ||
        2 * left.size() > index.graph(Model::mainGraph).order.size())
        return {};
    return fmt::format(" A cut at {} would leave the {} {} it to the CPU; extract makes it.",
                       fmt::join(values, ", "), counted(left.size(), "node"),
                       takesTail ? "after" : "before");
}

} // namespace fixpoint
