#include "core/explain/why.h"
#include "core/transform/simplify/patterns.h"
#include "core/transform/simplify/simplify.h"

#include <ranges>

namespace fixpoint {
namespace {

/// A pattern that has the node ends in one of them. The nearest come first.
std::vector<NodeId> nodesOnwardsFrom(const ModelIndex& index, NodeId start)
{
    constexpr std::size_t mostNodes = 48;
    std::vector nodes{start};
    for (std::size_t next = 0; next < nodes.size() && nodes.size() < mostNodes; ++next) {
        for (const ValueId output : index.model().nodes[nodes[next]].outputs) {
            for (const Use& use : output ? index.uses(output) : std::span<const Use>{}) {
                if (nodes.size() < mostNodes && !std::ranges::contains(nodes, use.node))
                    nodes.push_back(use.node);
            }
        }
    }
    return nodes;
}

/// The rewrite that has removed a node, or left it without a reader.
const Rewrite* rewriteThatTook(NodeId node, const ModelIndex& before, const Edited& simplified)
{
    for (const NodeId later : nodesOnwardsFrom(before, node)) {
        for (const Rewrite& rewrite : simplified.rewrites | std::views::reverse) {
            if (rewrite.node == later && rewrite.pattern != removesUnused)
                return &rewrite;
        }
    }
    return nullptr;
}

std::vector<NearMatch> nearMatchesOf(std::span<const CompiledEquation> equations, Draft& draft,
                                     NodeId node)
{
    constexpr std::size_t mostFlaws = 2;
    const LiveGraph graph(draft);
    const std::vector<NodeId> roots = nodesOnwardsFrom(draft.before(), node);
    const auto nearestTo = [&](const CompiledEquation& equation) -> std::optional<NearMatch> {
        for (std::size_t flaws = 0; flaws <= mostFlaws; ++flaws) {
            for (const NodeId root : roots) {
                draft.checkStop();
                // A search that is refused as too wide has found nothing.
                const auto match =
                    attempt([&] { return equation.nearMatch(graph, root, node, flaws); });
                if (match && *match)
                    return *match;
            }
        }
        return std::nullopt;
    };
    std::vector<NearMatch> found;
    for (const CompiledEquation& equation : equations) {
        // That one node has no neutral operand, say, is no news.
        if (const auto match = nearestTo(equation);
            match && match->objection && match->nodeCount > 1)
            found.push_back(*match);
    }
    return found;
}

/// The nearest first, and of those the largest.
std::vector<NearMatch> nearMatchesOf(const ModelIndex& index, NodeId node, const Context& context)
{
    Draft draft(index, context);
    std::vector<NearMatch> found = nearMatchesOf(compiled<attentionEquations>(), draft, node);
    draft.allowEmptyInputs(true);
    for (const auto group :
         {compiled<fusionEquations>(), compiled<weightEquations>(), compiled<moveEquations>()})
        found.append_range(nearMatchesOf(group, draft, node));
    std::ranges::stable_sort(found, std::greater(), &NearMatch::nodeCount);
    std::ranges::stable_sort(found, {}, &NearMatch::flawCount);
    return found;
}

} // namespace

Result<Explanation> whyNotFused(const TypedGraph& types, SlotId slot, const Context& context)
{
    return attempt([&] {
        Explanation result{.path = {slot}};
        const NodeId node = types.index().definition(types.valueAt(slot)).producer;
        const auto say = [&](NodeId place, std::string text) {
            // Simplify's own nodes are not in this model.
            const bool isHere = place && place.index < types.model().nodes.size();
            const SiteId site =
                isHere ? types.site(types.firstScopeOf(types.model().nodes[place].graph), place)
                       : SiteId{};
            const SlotId output = site ? types.output(site, 0) : SlotId{};
            result.links.push_back({std::move(text), output ? output : slot, site});
        };
        if (!node) {
            say({}, "No node computes this value.");
            return result;
        }
        // The patterns meet the nodes as the other patterns leave them.
        const Edited simplified = orRefuse(apply(types.index(), Simplify{}, context));
        const ModelIndex after(simplified.model);
        if (!after.contains(node)) {
            if (const Rewrite* rewrite = rewriteThatTook(node, types.index(), simplified))
                say(rewrite->node, fmt::format("Simplify takes it, by the pattern '{}': {}.",
                                               rewrite->pattern, rewrite->sentence));
            else
                say(node, "Simplify removes it, since nothing needs its result then.");
            return result;
        }
        for (const NearMatch& match : nearMatchesOf(after, node, context))
            say(match.root, fmt::format("The pattern '{}' {} {}, but {}.", match.pattern,
                                        match.flawCount == 0 ? "matches the nodes up to"
                                                             : "nearly matches the nodes up to",
                                        describeNode(after.model(), match.root), *match.objection));
        if (result.links.empty())
            say(node, "No fusion of Simplify has a node like this among such neighbours.");
        return result;
    });
}

} // namespace fixpoint
