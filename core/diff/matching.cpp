#include "core/diff/matching.h"

#include "core/support/hash.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace fixpoint {
namespace {

class Matcher {
public:
    Matcher(const ModelIndex& before, const ModelIndex& after)
        : before_(before), after_(after), old_(before.model()), new_(after.model())
    {
    }

    Matching run() &&
    {
        result_.graphs.emplace_back(Model::mainGraph, Model::mainGraph);
        for (const Function& function : *new_.functions) {
            for (const Function& other : *old_.functions) {
                if (other.name == function.name && other.domain == function.domain)
                    result_.graphs.emplace_back(other.body, function.body);
            }
        }
        // Matching a node adds its bodies to the list.
        for (std::size_t next = 0; next < result_.graphs.size(); ++next) { // NOLINT(*-loop-convert)
            const auto [oldGraph, newGraph] = result_.graphs[next];
            matchInputs(oldGraph, newGraph);
            matchByName(oldGraph, newGraph);
            matchOutputs(oldGraph, newGraph);
            matchByStructure(newGraph);
        }
        return std::move(result_);
    }

private:
    void matchInputs(GraphId oldGraph, GraphId newGraph)
    {
        const std::vector<Declaration>& oldInputs = *old_.graphs[oldGraph].inputs;
        const std::vector<Declaration>& newInputs = *new_.graphs[newGraph].inputs;
        TextMap<ValueId> byName;
        for (const Declaration& input : oldInputs)
            byName.emplace(old_.values[input.value].name, input.value);
        for (const Declaration& input : newInputs) {
            if (auto same = byName.extract(new_.values[input.value].name))
                result_.values.emplace(input.value, same.mapped());
        }
        for (const auto& [oldInput, newInput] : std::views::zip(oldInputs, newInputs)) {
            if (byName.contains(old_.values[oldInput.value].name))
                result_.values.emplace(newInput.value, oldInput.value);
        }
    }

    /// Exporters number their nodes, so a name alone may have passed to another operator.
    void matchByName(GraphId oldGraph, GraphId newGraph)
    {
        TextMap<NodeId> byName;
        for (const NodeId node : before_.graph(oldGraph).order)
            byName.emplace(old_.nameOf(node), node);
        for (const NodeId id : after_.graph(newGraph).order) {
            const auto found = byName.find(new_.nameOf(id));
            if (found == byName.end() || !isFree(found->second) || new_.nodes[id].is("Constant"))
                continue;
            const Node& was = old_.nodes[found->second];
            const Node& is = new_.nodes[id];
            if (was.opType == is.opType ||
                (was.output(0) && is.output(0) &&
                 old_.values[was.output(0)].name == new_.values[is.output(0)].name))
                pair(found->second, id);
        }
    }

    void matchOutputs(GraphId oldGraph, GraphId newGraph)
    {
        for (const auto& [was, is] :
             std::views::zip(*old_.graphs[oldGraph].outputs, *new_.graphs[newGraph].outputs)) {
            if (old_.values[was.value].name == new_.values[is.value].name)
                matchProducersOf(was.value, is.value);
        }
    }

    void matchByStructure(GraphId newGraph)
    {
        const std::vector<NodeId>& order = after_.graph(newGraph).order;
        for (const NodeId id : order) {
            if (!result_.nodes.contains(id))
                matchByInputs(id);
        }
        for (const NodeId id : order | std::views::reverse) {
            if (result_.nodes.contains(id))
                matchProducers(result_.nodes.at(id), id);
        }
    }

    void matchByInputs(NodeId id)
    {
        const Node& node = new_.nodes[id];
        const auto known = std::ranges::find_if(
            node.inputs, [&](ValueId input) { return result_.values.contains(input); });
        if (known == node.inputs.end())
            return;
        for (const Use& use : before_.uses(result_.values.at(*known))) {
            const Node& other = old_.nodes[use.node];
            const auto agrees = [&](ValueId was, ValueId is) {
                return !result_.values.contains(is) || result_.values.at(is) == was;
            };
            if (isFree(use.node) && other.opType == node.opType &&
                std::ranges::equal(other.inputs, node.inputs, agrees))
                return pair(use.node, id);
        }
    }

    void matchProducers(NodeId was, NodeId is)
    {
        for (const auto [oldInput, newInput] :
             std::views::zip(old_.nodes[was].inputs, new_.nodes[is].inputs))
            matchProducersOf(oldInput, newInput);
    }

    void matchProducersOf(ValueId was, ValueId is)
    {
        const NodeId a = was ? before_.definition(was).producer : NodeId{};
        const NodeId b = is ? after_.definition(is).producer : NodeId{};
        if (a && b && isFree(a) && !result_.nodes.contains(b) &&
            old_.nodes[a].opType == new_.nodes[b].opType)
            pair(a, b);
    }

    bool isFree(NodeId oldNode) const
    {
        return !taken_.contains(oldNode) && !old_.nodes[oldNode].is("Constant");
    }

    void pair(NodeId was, NodeId is)
    {
        taken_.insert(was);
        result_.nodes.emplace(is, was);
        for (const auto [a, b] : std::views::zip(old_.nodes[was].outputs, new_.nodes[is].outputs)) {
            if (a && b)
                result_.values.emplace(b, a);
        }
        for (const Attribute& attribute : new_.nodes[is].attributes) {
            const Attribute* other = old_.nodes[was].attribute(attribute.name);
            if (other)
                result_.graphs.append_range(std::views::zip(other->graphs(), attribute.graphs()));
        }
    }

    const ModelIndex& before_;
    const ModelIndex& after_;
    const Model& old_;
    const Model& new_;
    Matching result_;
    std::unordered_set<NodeId> taken_;
};

} // namespace

Matching match(const ModelIndex& before, const ModelIndex& after)
{
    return Matcher(before, after).run();
}

} // namespace fixpoint
