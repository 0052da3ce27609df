#include "core/repair/evidence/twins.h"

#include "core/infer/types/callee.h"
#include "core/ir/attribute_text.h"
#include "core/support/overloaded.h"

#include <bit>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostNodesBelow = 120;

/// What a look takes from one input.
struct Source {
    /// Null for a constant or an input of the graph.
    const Looks::OfNode* producer = nullptr;
    /// Null for all but a constant.
    const Type* constant = nullptr;
};

/// Layers differ in their weights and widths, but not in their small integers.
std::size_t lookOfConstant(const Type& type)
{
    if (type.contents && !isFloat(type.dtype))
        return type.hash();
    return mixHash(static_cast<std::size_t>(type.dtype), type.rank().value_or(0));
}

template <class SourceOf>
Looks::OfNode looksOf(const Node& node, const Operator* op, const SourceOf& sourceOf)
{
    Looks::OfNode looks{};
    const std::span<std::size_t> loose(looks.begin(), Looks::depths);
    const std::span<std::size_t> exact(looks.begin() + Looks::depths, Looks::depths);
    loose[0] = mixHash(TextHash{}(node.opType), node.inputs.size());
    exact[0] = mixHash(1, hashOfAttributes(node, op));
    for (const ValueId input : node.inputs) {
        const Source source = input ? sourceOf(input) : Source{};
        loose[0] = mixHash(loose[0], source.constant ? 2 : 1);
        exact[0] = mixHash(exact[0], source.constant ? lookOfConstant(*source.constant) : 1);
        for (std::size_t depth = 1; depth < Looks::depths; ++depth) {
            loose[depth] =
                mixHash(loose[depth], source.producer ? (*source.producer)[depth - 1] : 1);
            exact[depth] = mixHash(
                exact[depth], source.producer ? (*source.producer)[Looks::depths + depth - 1] : 1);
        }
    }
    exact[0] = mixHash(exact[0], loose[0]);
    for (std::size_t depth = 1; depth < Looks::depths; ++depth) {
        loose[depth] = mixHash(loose[depth] + depth, loose[0]);
        exact[depth] = mixHash(exact[depth] + depth, exact[0]);
    }
    return looks;
}

/// Exporters store equal weights once, and hand them to the other layers through Identity.
bool standsForConstant(const ModelIndex& index, ValueId value)
{
    const NodeId producer = index.definition(value).producer;
    if (producer && index.ports().traits(producer).isIdentity &&
        index.model().nodes[producer].input(0))
        value = index.model().nodes[producer].input(0);
    return index.isStoredConstant(value) || index.definition(value).isInitializer();
}

Source sourceIn(const TypedGraph& types, ScopeId scope, const std::vector<Looks::OfNode>& looks,
                ValueId value)
{
    if (standsForConstant(types.index(), value))
        return {.constant = &types.type(types.slot(scope, value))};
    const NodeId producer = types.index().definition(value).producer;
    return {producer ? &looks[producer.index] : nullptr};
}

} // namespace

std::size_t hashOfAttributes(const Node& node, const Operator* op)
{
    const Overloaded hashOf{
        [](std::int64_t number) { return static_cast<std::size_t>(number); },
        [](float number) -> std::size_t { return std::bit_cast<std::uint32_t>(number); },
        [](const std::string& text) { return TextHash{}(text); },
        [](const std::vector<std::int64_t>& list) {
            return std::ranges::fold_left(list, list.size(), mixHash);
        },
        [](const auto& /*other*/) { return std::size_t{0}; }};
    std::size_t sum = 0;
    for (const Attribute& attribute : node.attributes) {
        const AttributeSpec* spec = op ? op->signature->attribute(attribute.name) : nullptr;
        if (!spec || !spec->fallback || !sameValue(*spec->fallback, attribute))
            sum += mixHash(TextHash{}(attribute.name), std::visit(hashOf, attribute.value));
    }
    return sum;
}

Looks::Looks(const TypedGraph& types) : types_(types), looks_(types.model().nodes.size())
{
    for (const SiteId site : types.order()) {
        const NodeId id = types.nodeIdAt(site);
        if (looks_[id.index][0] == 0 && !types.index().ports().traits(id).isConstant)
            looks_[id.index] = looksOf(types.nodeAt(site), types.at(site).op, [&](ValueId input) {
                return sourceIn(types, types.scopeOf(site), looks_, input);
            });
    }
}

std::vector<NodeId> Looks::below(std::vector<NodeId> nodes) const
{
    const ModelIndex& index = types_.index();
    std::unordered_set<NodeId> seen(nodes.begin(), nodes.end());
    for (std::size_t depth = 1, next = 0; depth < depths; ++depth) {
        for (const std::size_t end = nodes.size(); next < end; ++next) {
            for (const ValueId output :
                 index.ports().outputs(nodes[next]) | std::views::filter(&ValueId::operator bool)) {
                for (const Use& use : index.uses(output) | std::views::take(mostNodesBelow)) {
                    if (nodes.size() < mostNodesBelow && seen.insert(use.node).second)
                        nodes.push_back(use.node);
                }
            }
        }
    }
    return nodes;
}

std::map<NodeId, Looks::OfNode> Looks::after(const Proposal& proposal, ScopeId scope) const
{
    const ModelIndex& index = types_.index();
    const std::size_t oldValues = types_.model().values.size();
    std::vector<NodeId> nodes(std::from_range, proposal.changedNodes | std::views::keys);
    for (const ValueId value : proposal.sources | std::views::keys) {
        if (value.index >= oldValues)
            continue;
        for (const Use& use : index.uses(value) | std::views::take(mostNodesBelow))
            nodes.push_back(use.node);
    }
    nodes = below(std::move(nodes));
    std::erase_if(nodes, [&](NodeId id) {
        return types_.model().nodes[id].graph != types_.scope(scope).graph;
    });
    std::ranges::sort(nodes, {}, [&](NodeId id) { return index.position(id); });

    std::map<NodeId, OfNode> changed;
    std::map<ValueId, OfNode> inserted;
    const auto sourceOf = [&](ValueId value) -> Source {
        if (const auto found = inserted.find(value); found != inserted.end())
            return {&found->second};
        const auto retyped = proposal.sources.find(value);
        if (retyped != proposal.sources.end() &&
            (value.index >= oldValues || standsForConstant(index, value)))
            return {.constant = &retyped->second};
        if (const auto found = changed.find(index.definition(value).producer);
            found != changed.end())
            return {&found->second};
        return sourceIn(types_, scope, looks_, value);
    };
    for (const Node& node : proposal.newNodes)
        inserted[node.outputs[0]] = looksOf(node, operatorOf(types_.model(), node), sourceOf);
    for (const NodeId id : nodes) {
        const auto own = proposal.changedNodes.find(id);
        changed[id] =
            looksOf(own == proposal.changedNodes.end() ? types_.model().nodes[id] : own->second,
                    types_.at(types_.site(scope, id)).op, sourceOf);
    }
    return changed;
}

TwinLayers::TwinLayers(const TypedGraph& types, const Looks& looks, const TypedGraph* other,
                       const Looks* otherLooks)
    : index_(types.index()), looks_(looks)
{
    const auto count = [&](const ModelIndex& index, const Looks& source, bool isOwn) {
        for (const GraphId graph : index.graphs()) {
            for (const NodeId node : index.graph(graph).order) {
                if (source.of(node)[0] == 0)
                    continue;
                for (const std::size_t look : source.of(node)) {
                    Holders& holders = holders_[look];
                    ++holders.count;
                    if (isOwn && holders.first)
                        holders.last = node;
                    else if (isOwn)
                        holders.first = node;
                }
            }
        }
    };
    count(index_, looks, true);
    if (other)
        count(other->index(), *otherLooks, false);
}

int TwinLayers::countOf(std::size_t look) const
{
    const auto found = holders_.find(look);
    return found == holders_.end() ? 0 : found->second.count;
}

bool TwinLayers::isOdd(NodeId node) const
{
    constexpr std::size_t depth = 3;
    return countOf(looks_.exact(node, depth)) == 1 &&
           std::ranges::all_of(index_.ports().inputs(node), [&](ValueId input) {
               const NodeId producer = input ? index_.definition(input).producer : NodeId{};
               return !producer || countOf(looks_.exact(producer, depth - 1)) != 1;
           });
}

TwinLayers::Support TwinLayers::supportFor(const Proposal& proposal, ScopeId scope) const
{
    return weigh(looks_.after(proposal, scope));
}

TwinLayers::Support TwinLayers::supportFor(const Looks& after, std::vector<NodeId> changed) const
{
    std::map<NodeId, Looks::OfNode> looks;
    for (const NodeId node : after.below(std::move(changed))) {
        if (index_.contains(node))
            looks[node] = after.of(node);
    }
    return weigh(looks);
}

TwinLayers::Support TwinLayers::weigh(const std::map<NodeId, Looks::OfNode>& after) const
{
    constexpr int leastClearGain = 8;
    std::unordered_map<std::size_t, int> givenUp;
    for (const auto& [node, looks] : after) {
        for (const auto [was, is] : std::views::zip(looks_.of(node), looks))
            givenUp[was] += was != is ? 1 : 0;
    }
    const auto hasTwin = [&](std::size_t look) { return countOf(look) > givenUp[look]; };
    Support support;
    int changedLooks = 0;
    // The node whose own look changes most is the one that was changed.
    int mostGained = 0;
    for (const auto& [node, looks] : after) {
        int gained = 0;
        NodeId twin;
        for (const auto [was, is] : std::views::zip(looks_.of(node), looks)) {
            if (was == is)
                continue;
            ++changedLooks;
            gained += static_cast<int>(hasTwin(is)) - static_cast<int>(hasTwin(was));
            if (const auto found = holders_.find(is); found != holders_.end())
                twin = found->second.first == node ? found->second.last : found->second.first;
        }
        support.gain += gained;
        if (gained > mostGained) {
            mostGained = gained;
            support.twin = twin;
        }
    }
    support.isClear = support.gain >= leastClearGain && 2 * support.gain >= changedLooks;
    return support;
}

} // namespace fixpoint
