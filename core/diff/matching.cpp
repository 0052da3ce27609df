#include "core/diff/matching.h"

#include "core/support/hash.h"
#include "core/tensor/constants.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

namespace fixpoint {
namespace {

/// Bounds the search among the readers of one value, of which there may be thousands.
constexpr std::size_t mostTriedReaders = 32;

/// Nodes of the first model that wait for a partner, the earliest last.
using Waiting = std::vector<NodeId>;

class Matcher {
public:
    Matcher(const ModelIndex& before, const ModelIndex& after)
        : before_(before), after_(after), old_(before.model()), new_(after.model())
    {
    }

    Matching run() &&
    {
        result_.graphs.emplace_back(Model::mainGraph, Model::mainGraph);
        matchFunctions();
        // Matching a node adds its bodies to the list.
        for (std::size_t next = 0; next < result_.graphs.size(); ++next) { // NOLINT(*-loop-convert)
            std::tie(oldGraph_, newGraph_) = result_.graphs[next];
            matchInputs();
            matchByName();
            matchOutputs();
            matchByInputs();
            matchByReaders();
        }
        return std::move(result_);
    }

private:
    void matchFunctions()
    {
        std::multimap<std::string, const Function*> byName;
        for (const Function& function : *old_.functions)
            byName.emplace(qualifiedName(function), &function);
        for (const Function& function : *new_.functions) {
            const auto [first, end] = byName.equal_range(qualifiedName(function));
            if (first == end)
                continue;
            result_.functions.emplace_back(first->second, &function);
            result_.graphs.emplace_back(first->second->body, function.body);
            matchBodies(first->second->defaults, function.defaults);
            byName.erase(first);
        }
    }

    void matchInputs()
    {
        const std::vector<Declaration>& oldInputs = *old_.graphs[oldGraph_].inputs;
        const std::vector<Declaration>& newInputs = *new_.graphs[newGraph_].inputs;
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
    void matchByName()
    {
        std::unordered_map<std::string_view, Waiting> byName;
        for (const NodeId node : before_.graph(oldGraph_).order | std::views::reverse) {
            if (isFree(node))
                byName[old_.nameOf(node)].push_back(node);
        }
        for (const NodeId id : after_.graph(newGraph_).order) {
            const auto found = byName.find(new_.nameOf(id));
            if (found == byName.end() || found->second.empty() || !needsPartner(id))
                continue;
            const Node& was = old_.nodes[found->second.back()];
            const Node& is = new_.nodes[id];
            const bool hasSameOutput =
                was.output(0) && is.output(0) &&
                old_.values[was.output(0)].name == new_.values[is.output(0)].name;
            if (was.opType == is.opType || hasSameOutput) {
                pair(found->second.back(), id);
                found->second.pop_back();
            }
        }
    }

    void matchOutputs()
    {
        for (const auto& [was, is] :
             std::views::zip(*old_.graphs[oldGraph_].outputs, *new_.graphs[newGraph_].outputs)) {
            if (old_.values[was.value].name == new_.values[is.value].name)
                matchProducersOf(was.value, is.value);
        }
    }

    void matchByInputs()
    {
        std::map<std::pair<ValueId, std::string_view>, Waiting> readers;
        for (const NodeId id : before_.graph(oldGraph_).order | std::views::reverse) {
            if (!isFree(id))
                continue;
            for (const ValueId input : old_.nodes[id].inputs)
                readers[{input, old_.nodes[id].opType}].push_back(id);
        }
        for (const NodeId id : after_.graph(newGraph_).order) {
            if (!needsPartner(id))
                continue;
            // The input with the fewest readers says the most.
            Waiting* fewest = nullptr;
            for (const ValueId input : new_.nodes[id].inputs) {
                const auto known = result_.values.find(input);
                if (known == result_.values.end())
                    continue;
                Waiting& waiting = readers[{known->second, new_.nodes[id].opType}];
                if (!fewest || waiting.size() < fewest->size())
                    fewest = &waiting;
            }
            if (fewest)
                matchAmong(*fewest, id);
        }
    }

    void matchAmong(Waiting& waiting, NodeId id)
    {
        const auto agrees = [&](ValueId was, ValueId is) {
            return !result_.values.contains(is) || result_.values.at(is) == was;
        };
        while (!waiting.empty() && taken_.contains(waiting.back()))
            waiting.pop_back();
        for (const NodeId other :
             waiting | std::views::reverse | std::views::take(mostTriedReaders)) {
            if (!taken_.contains(other) &&
                std::ranges::equal(old_.nodes[other].inputs, new_.nodes[id].inputs, agrees))
                return pair(other, id);
        }
    }

    void matchByReaders()
    {
        for (const NodeId id : after_.graph(newGraph_).order | std::views::reverse) {
            const auto partner = result_.nodes.find(id);
            if (partner == result_.nodes.end())
                continue;
            for (const auto [was, is] :
                 std::views::zip(old_.nodes[partner->second].inputs, new_.nodes[id].inputs))
                matchProducersOf(was, is);
        }
    }

    void matchProducersOf(ValueId was, ValueId is)
    {
        const NodeId a = was ? before_.definition(was).producer : NodeId{};
        const NodeId b = is ? after_.definition(is).producer : NodeId{};
        if (a && b && isFree(a) && needsPartner(b) && old_.nodes[a].opType == new_.nodes[b].opType)
            pair(a, b);
    }

    bool isFree(NodeId oldNode) const
    {
        return old_.nodes[oldNode].graph == oldGraph_ && !taken_.contains(oldNode) &&
               !isStoringNode(before_, oldNode);
    }

    bool needsPartner(NodeId newNode) const
    {
        return new_.nodes[newNode].graph == newGraph_ && !result_.nodes.contains(newNode) &&
               !isStoringNode(after_, newNode);
    }

    void pair(NodeId was, NodeId is)
    {
        taken_.insert(was);
        result_.nodes.emplace(is, was);
        for (const auto [a, b] : std::views::zip(old_.nodes[was].outputs, new_.nodes[is].outputs)) {
            if (a && b)
                result_.values.emplace(b, a);
        }
        matchBodies(old_.nodes[was].attributes, new_.nodes[is].attributes);
    }

    void matchBodies(std::span<const Attribute> was, std::span<const Attribute> is)
    {
        for (const Attribute& attribute : is) {
            if (const Attribute* other = findAttribute(was, attribute.name))
                result_.graphs.append_range(std::views::zip(other->graphs(), attribute.graphs()));
        }
    }

    const ModelIndex& before_;
    const ModelIndex& after_;
    const Model& old_;
    const Model& new_;
    /// The pair of graphs that is being matched.
    GraphId oldGraph_;
    GraphId newGraph_;
    Matching result_;
    std::unordered_set<NodeId> taken_;
};

} // namespace

bool isStoringNode(const ModelIndex& index, NodeId node)
{
    const Node& entry = index.model().nodes[node];
    // In a function, the value may be a reference to an attribute of the caller.
    return index.ports().traits(node).isConstant && entry.output(0) &&
           entry.attributes.size() == 1 &&
           (entry.attributes[0].tensor() || attributeAsTensor(entry.attributes[0]));
}

std::string qualifiedName(const Function& function)
{
    return (function.domain.empty() ? "" : function.domain + ".") + function.name +
           (function.overload.empty() ? "" : ":" + function.overload);
}

Matching match(const ModelIndex& before, const ModelIndex& after)
{
    return Matcher(before, after).run();
}

} // namespace fixpoint
