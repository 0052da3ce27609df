#include "core/rewrite/equation.h"

#include "core/edit/fragment.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {

ValueId Terms::operator[](std::string_view name) const
{
    const auto found = match_.values.find(pattern_.index().findValue(name));
    return found == match_.values.end() ? ValueId{} : found->second;
}

Shape Terms::shape(std::string_view name) const
{
    const Shape shape = type(name).shape.value_or(Shape{});
    return std::ranges::all_of(shape, &Dim::isKnown) ? shape : Shape{};
}

std::optional<double> Terms::number(std::string_view name) const
{
    return graph_.scalar((*this)[name]);
}

bool Terms::is(std::string_view name, double wanted) const
{
    constexpr double precision = 1e-5;
    const std::optional<double> found = number(name);
    return !(*this)[name] || (found && std::abs(*found - wanted) <= precision * std::abs(wanted));
}

bool Terms::isLastAxis(std::int64_t axis, std::string_view name) const
{
    return axis == -1 || type(name).rank() == static_cast<std::size_t>(axis + 1);
}

std::vector<std::string> sentencesFor(const Model& model, const Misses& misses)
{
    std::map<Miss, std::vector<NodeId>> places;
    for (const auto& [node, miss] : misses)
        places[miss].push_back(node);
    std::vector<std::string> sentences;
    for (const auto& [miss, nodes] : places) {
        const std::string others =
            nodes.size() > 1 ? " and " + counted(nodes.size() - 1, "other node") : "";
        sentences.push_back(fmt::format("The pattern {} leaves {}{}, since {}.",
                                        inQuotes(miss.pattern), describeNode(model, nodes.front()),
                                        others, miss.reason));
    }
    return sentences;
}

CompiledEquation::CompiledEquation(Equation equation)
    : equation_(std::move(equation)),
      find_(orRefuse(parseNodes(equation_.find, emptyModel())), equation_.fit)
{
}

Objection CompiledEquation::objectionTo(const LiveGraph& graph, const PatternMatch& match) const
{
    for (const NodeId node : match.nodes) {
        if (hasReferences(graph.node(node).attributes))
            return "an attribute depends on the caller";
    }
    if (Objection objection = equation_.guard({graph, find_, match}))
        return objection;
    if (graph.op(match.nodes.front())->opset < equation_.opset)
        return fmt::format("it needs opset {}", equation_.opset);
    return std::nullopt;
}

std::optional<NearMatch> CompiledEquation::nearMatch(const LiveGraph& graph, NodeId root,
                                                     NodeId member, std::size_t mostFlaws) const
{
    if (!graph.op(root) || !graph.isSound(root))
        return std::nullopt;
    const auto isTelling = [&](const PatternMatch& each) {
        std::size_t weight = 0;
        for (const Flaw& flaw : each.flaws)
            weight += flaw.weight;
        return each.nodes.size() >= weight &&
               (std::ranges::contains(each.nodes, member) ||
                std::ranges::contains(each.flaws, member, &Flaw::node));
    };
    const std::optional<PatternMatch> match = find_.matchAt(graph, root, isTelling, mostFlaws);
    if (!match)
        return std::nullopt;
    const auto clauses = match->flaws | std::views::transform(&Flaw::clause);
    return NearMatch{equation_.name, root, match->nodes.size(), match->flaws.size(),
                     clauses.empty() ? objectionTo(graph, *match)
                                     : fmt::to_string(fmt::join(clauses, " and "))};
}

Pattern CompiledEquation::pattern(Misses& misses) const
{
    return {equation_.name, equation_.did,
            [this, &misses](Rewriter& rewriter, NodeId id) { return apply(rewriter, id, misses); }};
}

bool CompiledEquation::apply(Rewriter& rewriter, NodeId id, Misses& misses) const
{
    if (!rewriter.op(id) || !rewriter.isSound(id))
        return false;
    // The first match takes the longest alternatives, so its objection says most.
    Objection objection;
    const std::optional<PatternMatch> match =
        find_.matchAt(rewriter, id, [&](const PatternMatch& each) {
            const Objection found = objectionTo(rewriter, each);
            objection = objection ? objection : found;
            return !found;
        });
    if (match) {
        equation_.replace(rewriter, id, {rewriter, find_, *match});
        return true;
    }
    if (objection)
        misses.try_emplace(id, equation_.name, *objection);
    return false;
}

} // namespace fixpoint
