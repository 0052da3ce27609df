#include "core/transform/simplify/simplify.h"

#include "core/edit/graph_copy.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/dead_parts.h"
#include "core/transform/no_ops.h"
#include "core/transform/simplify/patterns.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

/// Each round starts from fresh types, which know what changes have done inside bodies and calls.
constexpr int mostRounds = 32;
constexpr std::string_view beforeNode = " at ";

bool inlineDecidedBranch(Rewriter& rewriter, NodeId id)
{
    const Node& node = rewriter.node(id);
    if (!node.is("If"))
        return false;
    const Type& condition = rewriter.type(node.input(0));
    const bool isTrue = allElementsAre(condition, 1);
    const Attribute* branch = node.attribute(isTrue ? "then_branch" : "else_branch");
    if (isTrue == allElementsAre(condition, 0) || !branch || !branch->graph())
        return false;
    rewriter.replace(
        id, [&, body = branch->graph()](Draft& draft) { GraphCopy::inlineBody(draft, id, body); });
    return true;
}

/// The first that matches a node wins.
std::vector<Pattern> simplifyingPatterns(Pattern evaluating)
{
    std::vector<Pattern> patterns{
        {"remove unused", "has no reader, and is removed", &Rewriter::removeIfUnused},
        std::move(evaluating),
        {"inline decided branch", "always takes one branch, which replaces it",
         inlineDecidedBranch},
        foldKnownContents(),
        removeNoOps(),
        foldReshapeTargets(),
        mergeEqualConstants(),
        mergeEqualNodes()};
    for (const auto group : {sizePatterns, movePatterns, fusionPatterns, weightPatterns})
        patterns.append_range(group());
    return patterns;
}

std::vector<std::string> patternNames()
{
    return {std::from_range,
            simplifyingPatterns(foldByRunning(nullptr)) | std::views::transform(&Pattern::name)};
}

/// Returns how often each pattern applied.
std::map<std::string, std::size_t> simplify(Draft& draft, const std::set<std::string>& skip)
{
    // A guard against an empty input would look like a branch that is never taken.
    draft.allowEmptyInputs();
    std::map<std::string, std::size_t> counts;
    for (int round = 0; round < mostRounds; ++round) {
        // A run is slow, so it waits for what inference can fold.
        const bool runs = round > 0 && !skip.contains(foldByRunning(nullptr).name);
        std::vector<Pattern> patterns = simplifyingPatterns(foldByRunning(runs ? &draft : nullptr));
        std::erase_if(patterns, [&](const Pattern& each) { return skip.contains(each.name); });
        for (Pattern& pattern : patterns) {
            pattern.apply = [&, name = pattern.name, &count = counts[pattern.name],
                             apply = std::move(pattern.apply)](Rewriter& rewriter, NodeId id) {
                const bool isSpared =
                    !skip.empty() &&
                    skip.contains(patternAtNode(name, rewriter.model().nameOf(id)));
                if (isSpared || !apply(rewriter, id))
                    return false;
                ++count;
                return true;
            };
        }
        if (rewrite(draft, patterns) == 0 && round > 0)
            break;
        removeDeadParts(draft);
    }
    std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
    return counts;
}

} // namespace

FIXPOINT_TRANSFORM(Simplify)

Pattern patternAt(std::vector<std::string_view> opTypes, Pattern pattern)
{
    pattern.apply = [opTypes = std::move(opTypes),
                     apply = std::move(pattern.apply)](Rewriter& rewriter, NodeId id) {
        const Node& node = rewriter.node(id);
        return (opTypes.empty() ||
                std::ranges::any_of(opTypes, [&](auto opType) { return node.is(opType); })) &&
               rewriter.op(id) && rewriter.isSound(id) && node.output(0) &&
               !hasReferences(node.attributes) && apply(rewriter, id);
    };
    return pattern;
}

std::string patternAtNode(std::string_view pattern, std::string_view node)
{
    return fmt::format("{}{}{}", pattern, beforeNode, node);
}

std::vector<Parameter> Simplify::parameters()
{
    return {{.key = "skip",
             .label = "Patterns",
             .field = &skip,
             .need = Parameter::Need::Optional,
             .exclusions = patternNames()}};
}

void Simplify::apply(Draft& draft) const
{
    for (const std::string& entry : skip) {
        const std::string name = entry.substr(0, entry.find(beforeNode));
        if (!std::ranges::contains(patternNames(), name))
            refuse("No pattern is called {}; there are {}", inQuotes(name),
                   fmt::join(patternNames(), ", "));
    }
    const ModelIndex original = draft.before();
    std::size_t total = 0;
    std::vector<std::string> entries;
    for (const auto& [name, count] : simplify(draft, {std::from_range, skip})) {
        entries.push_back(fmt::format("{} {}", name, count));
        total += count;
    }
    if (total > 0)
        draft.note(fmt::format("{}: {}.", counted(total, "rewrite"), fmt::join(entries, ", ")));
    if (std::ranges::any_of(*original.model().main().initializers, [&](const Initializer& each) {
            return !original.isStoredConstant(each.value);
        }))
        draft.note("Weights that are listed as inputs were not folded, since callers may override "
                   "them. Make Stored Inputs Constant (freeze_weights) lifts that.");
}

std::string patternReference()
{
    std::string text =
        "# Patterns of Simplify\n\n"
        "This page is generated. A pattern is one way to change a graph at a node. "
        "Simplify tries them\n"
        "in this order until none matches, and `--skip` leaves one out. `--skip 'PATTERN at "
        "NODE'`\nleaves it out at one node.\n\n"
        "| Pattern | The node |\n|---|---|\n";
    for (const Pattern& pattern : simplifyingPatterns(foldByRunning(nullptr)))
        text += fmt::format("| {} | {} |\n", pattern.name, pattern.did);
    return text;
}

} // namespace fixpoint
