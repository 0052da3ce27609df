#include "core/rewrite/text_pattern.h"

#include "core/edit/fragment.h"
#include "core/edit/graph_copy.h"
#include "core/rewrite/matcher.h"
#include "core/rewrite/pattern_words.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

class TextRule {
public:
    TextRule(Model find, Model with, std::function<bool(const Model&, NodeId)> mayReplace)
        : find_(std::move(find)), with_(std::move(with)), mayReplace_(std::move(mayReplace))
    {
        for (const ValueId output : find_.root().outputs) {
            if (output)
                shareResult(output);
        }
        for (const ValueId value : with_.graph(Model::mainGraph).values) {
            if (with_.contains(value) && !with_.definition(value).exists())
                shareOperand(value);
        }
    }

    bool operator()(Rewriter& rewriter, NodeId id) const
    {
        const std::optional<Match> match = find_.matchAt(rewriter, id, [&](const Match& each) {
            return std::ranges::all_of(shared_ | std::views::values,
                                       [&](ValueId value) { return each.values.contains(value); });
        });
        const auto staysDefined = [&](ValueId output) {
            return !rewriter.isNeeded(output) ||
                   std::ranges::contains(match->values | std::views::values, output);
        };
        if (!match || !std::ranges::all_of(rewriter.node(id).outputs, staysDefined) ||
            (mayReplace_ && !mayReplace_(rewriter.model(), id)))
            return false;
        const Node old = rewriter.node(id);
        const GraphId graph = rewriter.node(id).graph;
        const std::string prefix = rewriter.model().nameOf(id) + "/";
        rewriter.replace(id, [&](Draft& draft) {
            // What stands in place of the hundredth replacement has no use for a hundred prefixes.
            GraphCopy copy(with_.model(), draft, prefix.size() < longestPrefix ? prefix : "");
            copy.resolveReferences(match->attributes, {});
            for (const auto& [own, inFind] : shared_)
                copy.map(own, match->values.at(inFind));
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

    /// Goes up from `values`, through the nodes of the match that nothing needs any more.
    void removeWhatIsLeft(Rewriter& rewriter, std::span<const ValueId> values,
                          const Match& match) const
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

    void shareOperand(ValueId own)
    {
        const std::string& name = with_.model().values[own].name;
        const ValueId operand = find_.index().findValue(name);
        const NodeId source = operand ? find_.index().definition(operand).producer : NodeId{};
        if (!operand || (!source && find_.index().uses(operand).empty()))
            refuse("The replacement reads {}, which the pattern to find does not have",
                   inQuotes(name));
        shared_[own] = operand;
    }

    NodePattern find_;
    ModelIndex with_;
    std::function<bool(const Model&, NodeId)> mayReplace_;
    /// For each value of the replacement that is not its own, the value of `find_`.
    std::map<ValueId, ValueId> shared_;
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

Result<Pattern> textPattern(std::string name, std::string_view find, std::string_view with,
                            const Model& target,
                            std::function<bool(const Model&, NodeId)> mayReplace)
{
    return attempt([&] {
        const Model wanted = parseSide(find, "pattern to find", target);
        const bool isOperator = !trimmed(with).empty() && !with.contains('(');
        const Model replacement = parseSide(
            isOperator ? callOf(trimmed(with), wanted) : std::string(with), "replacement", target);
        checkReferences({with, "replacement"}, replacement, wanted);
        return Pattern{std::move(name), "matches, and is replaced",
                       TextRule{wanted, replacement, std::move(mayReplace)}};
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
                if (auto match = pattern.matchAt(graph, node, [](const Match&) { return true; }))
                    matches.push_back(std::move(match->nodes));
            }
        }
        return matches;
    });
}

bool fitsGlob(std::string_view glob, std::string_view name)
{
    // Names have brackets more often than globs have sets.
    const std::string plain = absl::StrReplaceAll(glob, {{"[", "\\["}, {"\\", "\\\\"}});
    return ::fnmatch(plain.c_str(), std::string(name).c_str(), 0) == 0;
}

} // namespace fixpoint
