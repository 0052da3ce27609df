#include "core/rewrite/text_pattern.h"

#include "core/edit/fragment.h"
#include "core/edit/graph_copy.h"
#include "core/ir/attribute_text.h"
#include "core/rewrite/pattern_words.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_statistics.h"

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t mostPatternNodes = 64;
/// Operands that commute can double the search at each node.
constexpr std::size_t mostMatchSteps = 100'000;

/// What the names of a pattern stand for.
struct Match {
    std::map<ValueId, ValueId> values;
    std::vector<Attribute> attributes;
};

bool equalValues(const Attribute& a, const Attribute& b)
{
    return a.tensor() && b.tensor() ? sameTensor(*a.tensor(), *b.tensor()) : sameValue(a, b);
}

class Matcher {
public:
    /// A value of the pattern, and the value of the graph that it has to fit.
    using Goals = std::vector<std::pair<ValueId, ValueId>>;

    Matcher(const ModelIndex& pattern, const LiveGraph& graph) : pattern_(pattern), graph_(graph) {}

    std::optional<Match> matchNode(NodeId wantedId, NodeId foundId, Goals goals, Match match)
    {
        const Node& wanted = pattern_.model().nodes[wantedId];
        const Node& found = graph_.node(foundId);
        if (!hasOperatorsOf(wantedId, foundId) || !matchAttributes(wanted, foundId, match))
            return std::nullopt;
        if (dependsOnOutputCount(foundId) && wanted.outputs.size() != found.outputs.size())
            return std::nullopt;
        if (++steps_ > mostMatchSteps)
            refuse("The pattern fits the nodes around {} in too many ways; make it smaller",
                   inQuotes(found.name));
        for (std::size_t output = 0; output < wanted.outputs.size(); ++output) {
            if (wanted.outputs[output] &&
                !bind(wanted.outputs[output], found.output(output), match))
                return std::nullopt;
        }
        const std::size_t inputs = std::max(wanted.inputs.size(), found.inputs.size());
        for (std::size_t input = 0; input < inputs; ++input)
            goals.emplace_back(wanted.input(input), found.input(input));
        std::optional<Match> result = solve(goals, match);
        if (result || !maySwap(wanted, foundId))
            return result;
        std::swap(goals.back().second, goals[goals.size() - 2].second);
        return solve(std::move(goals), std::move(match));
    }

private:
    /// A Split in three gives other parts than a Split in two.
    bool dependsOnOutputCount(NodeId id) const
    {
        const Operator* op = graph_.op(id);
        return op && !greatestCount(op->signature->outputs);
    }

    /// Whether the other order of the operands is another way to match.
    bool maySwap(const Node& wanted, NodeId foundId) const
    {
        const Node& found = graph_.node(foundId);
        return graph_.traits(foundId).commutes && wanted.inputs.size() == 2 &&
               found.inputs.size() == 2 && wanted.inputs[0] != wanted.inputs[1] &&
               found.inputs[0] != found.inputs[1];
    }

    /// Whether the operators above both nodes agree. This does not depend on what the names stand
    /// for, so each pair is looked at once, and the search goes down no hopeless path.
    bool hasOperatorsOf(NodeId wantedId, NodeId foundId)
    {
        const Node& wanted = pattern_.model().nodes[wantedId];
        const Node& found = graph_.node(foundId);
        if (wanted.opType != found.opType ||
            canonicalDomain(wanted.domain) != canonicalDomain(found.domain))
            return false;
        if (const auto known = agreeing_.find({wantedId, foundId}); known != agreeing_.end())
            return known->second;
        const auto agrees = [&](std::size_t own, std::size_t theirs) {
            const ValueId operand = wanted.input(own);
            const NodeId source = operand ? pattern_.definition(operand).producer : NodeId{};
            if (!source || pattern_.isStoredConstant(operand))
                return true;
            const NodeId other =
                found.input(theirs) ? graph_.producer(found.input(theirs)) : NodeId{};
            return other && hasOperatorsOf(source, other);
        };
        const bool inOrder = std::ranges::all_of(std::views::iota(0UZ, wanted.inputs.size()),
                                                 [&](std::size_t at) { return agrees(at, at); });
        return agreeing_[{wantedId, foundId}] =
                   inOrder || (maySwap(wanted, foundId) && agrees(0, 1) && agrees(1, 0));
    }

    static bool bind(ValueId wanted, ValueId found, Match& match)
    {
        return found && match.values.try_emplace(wanted, found).first->second == found;
    }

    std::optional<Match> solve(Goals goals, Match match)
    {
        while (!goals.empty()) {
            const auto [wanted, found] = goals.back();
            goals.pop_back();
            if (!wanted && !found)
                continue;
            const bool isNew = !match.values.contains(wanted);
            if (!wanted || !bind(wanted, found, match))
                return std::nullopt;
            const NodeId source = pattern_.definition(wanted).producer;
            if (const std::optional<Tensor> fixed = storedTensor(pattern_, wanted)) {
                const std::optional<Tensor> stored = graph_.constant(found);
                if (!stored || !sameTensor(*fixed, *stored))
                    return std::nullopt;
            } else if (source && isNew) {
                if (!graph_.producer(found))
                    return std::nullopt;
                return matchNode(source, graph_.producer(found), std::move(goals),
                                 std::move(match));
            }
        }
        return match;
    }

    bool matchAttributes(const Node& wanted, NodeId foundId, Match& match) const
    {
        const Node& found = graph_.node(foundId);
        const Operator* op = graph_.op(foundId);
        const auto valueIn = [&](const Node& node, std::string_view name) {
            return op ? op->signature->attributeOrDefault(node.attributes, name)
                      : node.attribute(name);
        };
        const auto fits = [&](const Attribute& either) {
            const Attribute* needed = valueIn(wanted, either.name);
            const Attribute* given = valueIn(found, either.name);
            if (!needed || !given || !given->reference.empty() || !given->graphs().empty())
                return false;
            if (needed->reference.empty())
                return equalValues(*needed, *given);
            if (const Attribute* bound = findAttribute(match.attributes, needed->reference))
                return equalValues(*bound, *given);
            match.attributes.push_back({needed->reference, given->type, given->value});
            return true;
        };
        return std::ranges::all_of(wanted.attributes, fits) &&
               std::ranges::all_of(found.attributes, fits);
    }

    const ModelIndex& pattern_;
    const LiveGraph& graph_;
    std::map<std::pair<NodeId, NodeId>, bool> agreeing_;
    std::size_t steps_ = 0;
};

class TextRule {
public:
    TextRule(Model find, Model with, std::function<bool(const Model&, NodeId)> mayReplace)
        : find_(std::move(find)), with_(std::move(with)), mayReplace_(std::move(mayReplace))
    {
        const std::vector<NodeId>& nodes = *find_.model().main().nodes;
        if (nodes.empty() || nodes.size() > mostPatternNodes)
            refuse("The pattern to find must have from 1 to {} nodes", mostPatternNodes);
        root_ = nodes.back();
        checkAllLeadToRoot();
        for (const ValueId output : find_.model().nodes[root_].outputs) {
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
        const std::optional<Match> match = Matcher(find_, rewriter).matchNode(root_, id, {}, {});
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
        removeWhatIsLeft(rewriter, *match);
        return true;
    }

    /// None where the node is not the last of a match.
    std::vector<NodeId> nodesAt(const LiveGraph& graph, NodeId id) const
    {
        const std::optional<Match> match = Matcher(find_, graph).matchNode(root_, id, {}, {});
        std::vector<NodeId> nodes;
        for (const NodeId part : find_.graph(Model::mainGraph).order | std::views::reverse) {
            const ValueId result = find_.model().nodes[part].output(0);
            if (match && match->values.contains(result) && !find_.isStoredConstant(result))
                nodes.push_back(graph.producer(match->values.at(result)));
        }
        return nodes;
    }

private:
    static constexpr std::size_t longestPrefix = 200;

    void removeWhatIsLeft(Rewriter& rewriter, const Match& match) const
    {
        for (const NodeId part : find_.graph(Model::mainGraph).order | std::views::reverse) {
            const auto result = match.values.find(find_.model().nodes[part].output(0));
            if (part != root_ && result != match.values.end() && rewriter.producer(result->second))
                rewriter.removeIfUnused(rewriter.producer(result->second));
        }
    }

    void checkAllLeadToRoot() const
    {
        if (!find_.graph(Model::mainGraph).cycles.empty())
            refuse("The pattern to find has a cycle");
        for (const NodeId id : *find_.model().main().nodes) {
            const auto isRead = [&](ValueId output) {
                return output && !find_.uses(output).empty();
            };
            if (id != root_ && std::ranges::none_of(find_.model().nodes[id].outputs, isRead))
                refuse("In the pattern to find, {} does not lead to the last node",
                       describeNode(find_.model(), id));
        }
    }

    void shareResult(ValueId result)
    {
        const std::string& name = find_.model().values[result].name;
        const ValueId own = with_.findValue(name);
        if (!own || !with_.definition(own).producer)
            refuse("The replacement must compute {}", inQuotes(name));
        shared_[own] = result;
    }

    void shareOperand(ValueId own)
    {
        const std::string& name = with_.model().values[own].name;
        const ValueId operand = find_.findValue(name);
        const NodeId source = operand ? find_.definition(operand).producer : NodeId{};
        if (!operand || (!source && find_.uses(operand).empty()))
            refuse("The replacement reads {}, which the pattern to find does not have",
                   inQuotes(name));
        shared_[own] = operand;
    }

    ModelIndex find_;
    ModelIndex with_;
    std::function<bool(const Model&, NodeId)> mayReplace_;
    NodeId root_;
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
        const Model wanted = parseSide(find, "pattern to find", index.model());
        const TextRule rule(wanted, wanted, {});
        Draft draft(index);
        const LiveGraph graph(draft);
        std::vector<std::vector<NodeId>> matches;
        for (const GraphId id : index.graphs()) {
            for (const NodeId node : index.graph(id).order) {
                if (std::vector<NodeId> nodes = rule.nodesAt(graph, node); !nodes.empty())
                    matches.push_back(std::move(nodes));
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
