#include "core/rewrite/text_pattern.h"

#include "core/edit/fragment.h"
#include "core/edit/graph_copy.h"
#include "core/rewrite/matcher.h"
#include "core/rewrite/pattern_words.h"
#include "core/rewrite/text_guard.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

ValueId visibleAmong(std::span<const ValueId> values, const LiveGraph& graph, GraphId reader)
{
    const auto found = std::ranges::find_if(values, [&](ValueId value) {
        return !graph.hasLostProducer(value) && isVisible(graph.model(), value, reader);
    });
    return found == values.end() ? ValueId{} : *found;
}

/// Whether the node, or one that has it in a body, has a part in computing the value.
bool dependsOn(const LiveGraph& graph, ValueId value, NodeId node)
{
    std::unordered_set<NodeId> seen;
    for (std::vector open{node}; !open.empty();) {
        const NodeId next = open.back();
        open.pop_back();
        if (!next || !seen.insert(next).second)
            continue;
        if (next == graph.producer(value))
            return true;
        open.push_back(graph.owner(next));
        for (const ValueId output : graph.node(next).outputs) {
            if (output)
                open.append_range(graph.uses(output) | std::views::transform(&Use::node));
        }
    }
    return false;
}

class TextRule {
public:
    TextRule(Model find, Model with, const RuleText& text, const ModelIndex& target, Misses& misses)
        : name_(elided(text.find, longestName)),
          find_(std::move(find)),
          guard_(text.where, find_),
          with_(std::move(with)),
          mayReplace_(text.mayReplace),
          misses_(&misses)
    {
        for (const ValueId output : find_.root().outputs) {
            if (output)
                shareResult(output);
        }
        for (const ValueId value : with_.graph(Model::mainGraph).values) {
            if (with_.contains(value) && !with_.definition(value).exists())
                shareOperand(value, target);
        }
    }

    const std::string& name() const { return name_; }

    bool operator()(Rewriter& rewriter, NodeId id) const
    {
        if (mayReplace_ && !mayReplace_(rewriter.model(), id))
            return false;
        const std::optional<PatternMatch> match =
            find_.matchAt(rewriter, id, [&](const PatternMatch& each) {
                if (!hasAllThatIsRead(each))
                    return false;
                const Objection objection = objectionTo(rewriter, each);
                if (objection)
                    misses_->try_emplace(id, name_, *objection);
                return !objection;
            });
        if (!match)
            return false;
        misses_->erase(id);
        const Node old = rewriter.node(id);
        const GraphId graph = rewriter.node(id).graph;
        const std::string prefix = rewriter.model().nameOf(id) + "/";
        rewriter.replace(id, [&](Draft& draft) {
            // What stands in place of the hundredth replacement has no use for a hundred prefixes.
            GraphCopy copy(with_.model(), draft, prefix.size() < longestPrefix ? prefix : "");
            copy.resolveReferences(match->attributes, {});
            for (const auto& [own, inFind] : shared_)
                copy.map(own, match->values.at(inFind));
            for (const auto& [own, namesakes] : borrowed_)
                copy.map(own, visibleAmong(namesakes, rewriter, graph));
            copy.contents(Model::mainGraph, graph);
        });
        // Later edits find the result under the name that it had.
        if (const NodeId heir = old.output(0) ? rewriter.producer(old.output(0)) : NodeId{})
            rewriter.add([&](Draft& draft) { return draft.node(heir).name = old.name; });
        removeWhatIsLeft(rewriter, old.inputs, *match);
        return true;
    }

private:
    static constexpr std::size_t longestPrefix = 200;
    static constexpr std::size_t longestName = 60;

    bool hasAllThatIsRead(const PatternMatch& match) const
    {
        return std::ranges::all_of(shared_ | std::views::values,
                                   [&](ValueId value) { return match.values.contains(value); });
    }

    Objection objectionTo(const LiveGraph& graph, const PatternMatch& match) const
    {
        const NodeId root = match.nodes.front();
        for (const ValueId output : graph.node(root).outputs) {
            if (graph.isNeeded(output) &&
                !std::ranges::contains(match.values | std::views::values, output))
                return "another of its outputs is needed";
        }
        for (const auto& [own, namesakes] : borrowed_) {
            const std::string name = inQuotes(with_.model().values[own].name);
            const ValueId value = visibleAmong(namesakes, graph, graph.node(root).graph);
            if (!value)
                return name + " cannot be read there";
            if (graph.producer(value) && dependsOn(graph, value, root))
                return name + " is computed from it";
        }
        return guard_.objectionTo(graph, match);
    }

    /// Goes up from `values`, through the nodes of the match that nothing needs any more.
    void removeWhatIsLeft(Rewriter& rewriter, std::span<const ValueId> values,
                          const PatternMatch& match) const
    {
        for (const auto& [wanted, found] : match.values) {
            const NodeId source = rewriter.producer(found);
            if (!source || find_.alternativesFor(wanted).empty() ||
                !std::ranges::contains(values, found))
                continue;
            const Node part = rewriter.node(source);
            const bool isMatched =
                part.is("Constant") || std::ranges::contains(match.nodes, source);
            if (isMatched && rewriter.removeIfUnused(source))
                removeWhatIsLeft(rewriter, part.inputs, match);
        }
    }

    void shareResult(ValueId result)
    {
        const std::string& name = find_.index().model().values[result].name;
        const ValueId own = with_.findValue(name);
        if (!own || !with_.definition(own).producer)
            refuse("The replacement must compute {}", inQuotes(name));
        shared_[own] = result;
    }

    void shareOperand(ValueId own, const ModelIndex& target)
    {
        const std::string& name = with_.model().values[own].name;
        const ValueId operand = find_.index().findValue(name);
        const NodeId source = operand ? find_.index().definition(operand).producer : NodeId{};
        if (operand && (source || !find_.index().uses(operand).empty()))
            shared_[own] = operand;
        else if (std::vector<ValueId> namesakes = target.valuesNamed(name); !namesakes.empty())
            borrowed_[own] = std::move(namesakes);
        else
            refuse(
                "The replacement reads {}, which the pattern to find does not have, nor the model",
                inQuotes(name));
    }

    std::string name_;
    NodePattern find_;
    TextGuard guard_;
    ModelIndex with_;
    std::function<bool(const Model&, NodeId)> mayReplace_;
    Misses* misses_;
    /// For each value of the replacement that is not its own, the value of `find_`.
    std::map<ValueId, ValueId> shared_;
    /// For each that the pattern lacks, the values of that name in the model.
    std::map<ValueId, std::vector<ValueId>> borrowed_;
};

Model parseSide(std::string_view text, std::string_view side, const Model& target)
{
    Result<Model> nodes = parseNodes(text, target);
    if (!nodes)
        refuse("The {} cannot be read: {}", side, nodes.error().message);
    checkSpelling({text, side}, *nodes, target);
    return std::move(*nodes);
}

std::string callOf(std::string_view opType, const Model& find)
{
    const ModelIndex index(find);
    std::vector<std::string> operands;
    for (const ValueId value : index.graph(Model::mainGraph).values) {
        if (!index.definition(value).exists())
            operands.push_back(find.values[value].name);
    }
    const std::vector<NodeId>& nodes = *find.main().nodes;
    const ValueId result = nodes.empty() ? ValueId{} : find.nodes[nodes.back()].output(0);
    return fmt::format("{} = {} ({})", result ? find.values[result].name : "y", opType,
                       fmt::join(operands, ", "));
}

} // namespace

Result<Pattern> textPattern(const RuleText& rule, const ModelIndex& target, Misses& misses)
{
    return attempt([&] {
        const Model wanted = parseSide(rule.find, "pattern to find", target.model());
        const bool isOperator = !trimmed(rule.with).empty() && !rule.with.contains('(');
        const Model replacement =
            parseSide(isOperator ? callOf(trimmed(rule.with), wanted) : std::string(rule.with),
                      "replacement", target.model());
        checkReferences({rule.with, "replacement"}, replacement, wanted);
        const TextRule applying(wanted, replacement, rule, target, misses);
        return Pattern{applying.name(), "matches, and is replaced", applying};
    });
}

Result<std::vector<std::vector<NodeId>>> matchesOf(const ModelIndex& index, std::string_view find)
{
    return attempt([&] {
        const NodePattern pattern(parseSide(find, "pattern to find", index.model()));
        Draft draft(index);
        const LiveGraph graph(draft);
        std::vector<std::vector<NodeId>> matches;
        for (const GraphId id : index.graphs()) {
            for (const NodeId node : index.graph(id).order) {
                if (auto match =
                        pattern.matchAt(graph, node, [](const PatternMatch&) { return true; }))
                    matches.push_back(std::move(match->nodes));
            }
        }
        return matches;
    });
}

} // namespace fixpoint
