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

std::vector<Pattern> patternsOf(std::span<const CompiledEquation> equations, Misses& misses,
                                const Confines* confines = nullptr)
{
    std::vector<Pattern> patterns;
    for (const CompiledEquation& equation : equations) {
        if (!confines || equation.makes().empty() || confines->allows(equation.makes()))
            patterns.push_back(equation.pattern(misses));
    }
    return patterns;
}

/// Most nodes miss some small pattern, so only the misses of fusions are worth a note.
struct MissesByGroup {
    Misses fusions;
    Misses attention;
    Misses others;
};

/// Those that hold for empty inputs too. The first that matches a node wins.
std::vector<Pattern> generalPatterns(Pattern evaluating, MissesByGroup& misses,
                                     const Confines* confines = nullptr)
{
    std::vector<Pattern> patterns{
        {std::string(removesUnused), "has no reader, and is removed", &Rewriter::removeIfUnused},
        std::move(evaluating),
        {"inline decided branch", "always takes one branch, which replaces it",
         inlineDecidedBranch},
        foldKnownContents(),
        removeNoOps(),
        foldReshapeTargets(),
        mergeEqualConstants(),
        mergeEqualNodes()};
    patterns.append_range(sizePatterns());
    patterns.append_range(patternsOf(compiled<moveEquations>(), misses.others));
    patterns.append_range(movePatterns(confines && confines->allows("Reshape")));
    patterns.push_back(pushTransposes());
    patterns.push_back(dissolveSequences());
    if (confines && !confines->mayFuse)
        return patterns;
    patterns.append_range(patternsOf(compiled<fusionEquations>(), misses.fusions, confines));
    patterns.append_range(patternsOf(compiled<weightEquations>(), misses.others, confines));
    patterns.push_back(foldFactors());
    patterns.push_back(mergeEqualWeights());
    return patterns;
}

/// To be listed, not applied.
std::vector<Pattern> allPatterns()
{
    static MissesByGroup unused;
    std::vector<Pattern> patterns = generalPatterns(foldByRunning(nullptr), unused);
    patterns.append_range(patternsOf(compiled<attentionEquations>(), unused.attention));
    return patterns;
}

class Simplifier {
public:
    Simplifier(Draft& draft, std::set<std::string> skip, Confines* confines = nullptr)
        : draft_(draft), skip_(std::move(skip)), confines_(confines)
    {
    }

    void run()
    {
        simplifyInGeneral();
        if (fuseAttention()) {
            removeDeadParts(draft_);
            simplifyInGeneral();
        }
        noteCounts();
        for (const Misses* misses : {&misses_.fusions, &misses_.attention}) {
            for (const std::string& sentence : sentencesFor(draft_.model(), *misses))
                draft_.note(sentence);
        }
        if (!misses_.attention.empty() && !counts_.empty())
            draft_.note(
                "ONNX Runtime's transformer optimiser may not recognise simplified attention. If "
                "you use that optimiser, run it first.");
    }

    void simplifyInGeneral()
    {
        // A guard against an empty input would look like a branch that is never taken.
        draft_.allowEmptyInputs(true);
        for (int round = 0; round < mostRounds; ++round) {
            // A run is slow, so it waits for what inference can fold.
            const bool runs = round > 0 && !skip_.contains(foldByRunning(nullptr).name);
            misses_.fusions.clear();
            std::vector<Pattern> patterns =
                generalPatterns(foldByRunning(runs ? &draft_ : nullptr,
                                              confines_ ? Growth::Allowed : Growth::Avoided),
                                misses_, confines_);
            // Nothing can be folded into weights that are shared, so folding comes first.
            if (round == 0)
                std::erase_if(patterns, [](const Pattern& each) {
                    return each.name == mergeEqualWeights().name;
                });
            if (!rewriteWith(std::move(patterns)) && round > 0)
                break;
            removeDeadParts(draft_);
        }
    }

private:
    /// Attention needs a sample and a query, and its sizes are plain only where there are some.
    bool fuseAttention()
    {
        const ModelIndex& index = draft_.before();
        const bool hasAttention = std::ranges::any_of(index.graphs(), [&](GraphId graph) {
            return std::ranges::any_of(index.graph(graph).order, [&](NodeId id) {
                const Node& node = index.model().nodes[id];
                return node.is("Softmax") || node.is("Attention");
            });
        });
        if (!hasAttention)
            return false;
        draft_.allowEmptyInputs(false);
        return rewriteWith(patternsOf(compiled<attentionEquations>(), misses_.attention));
    }

    /// Whether any of them applied.
    bool rewriteWith(std::vector<Pattern> patterns)
    {
        std::erase_if(patterns, [&](const Pattern& each) { return skip_.contains(each.name); });
        for (Pattern& pattern : patterns) {
            pattern.apply = [this, name = pattern.name,
                             apply = std::move(pattern.apply)](Rewriter& rewriter, NodeId id) {
                const bool isSpared =
                    !skip_.empty() &&
                    skip_.contains(patternAtNode(name, rewriter.model().nameOf(id)));
                const std::size_t firstNew = rewriter.model().nodes.size();
                if (isSpared || !apply(rewriter, id))
                    return false;
                ++counts_[name];
                for (std::size_t made = firstNew; confines_ && made < rewriter.model().nodes.size();
                     ++made)
                    confines_->makers[NodeId{made}] = name;
                if (confines_)
                    confines_->makers[id] = name;
                return true;
            };
        }
        return rewrite(draft_, patterns) > 0;
    }

    void noteCounts()
    {
        std::size_t total = 0;
        std::vector<std::string> entries;
        for (const auto& [name, count] : counts_) {
            entries.push_back(fmt::format("{} {}", name, count));
            total += count;
        }
        if (total > 0)
            draft_.note(
                fmt::format("{}: {}.", counted(total, "rewrite"), fmt::join(entries, ", ")));
    }

    Draft& draft_;
    std::set<std::string> skip_;
    /// Null for Simplify itself.
    Confines* confines_;
    std::map<std::string, std::size_t> counts_;
    /// Of the last round.
    MissesByGroup misses_;
};

} // namespace

FIXPOINT_EDIT(Simplify)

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

std::vector<std::string> patternNames()
{
    return {std::from_range, allPatterns() | std::views::transform(&Pattern::name)};
}

std::string patternAtNode(std::string_view pattern, std::string_view node)
{
    return fmt::format("{}{}{}", pattern, beforeNode, node);
}

Parameters Simplify::parameters()
{
    return {takes("skip", &skip, "The patterns to leave out")
                .labelled("Patterns")
                .choosing(patternNames())};
}

void Simplify::apply(Draft& draft) const
{
    const std::vector<std::string> names = patternNames();
    for (const std::string& entry : skip) {
        const std::string name = entry.substr(0, entry.find(beforeNode));
        if (!std::ranges::contains(names, name))
            refuse("No pattern is called {}; there are {}", inQuotes(name), fmt::join(names, ", "));
    }
    const ModelIndex original = draft.before();
    Simplifier(draft, {std::from_range, skip}).run();
    if (std::ranges::any_of(*original.model().main().initializers, [&](const Initializer& each) {
            return !original.isStoredConstant(each.value);
        }))
        draft.note("Weights that are listed as inputs were not folded, since callers may override "
                   "them. Make Stored Inputs Constant (freeze_weights) lifts that.");
}

void simplifyWithin(Draft& draft, Confines& confines)
{
    Simplifier(draft, confines.skip, &confines).simplifyInGeneral();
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
    for (const Pattern& pattern : allPatterns())
        text += fmt::format("| {} | {} |\n", pattern.name, pattern.did);
    return text + R"(
The last four are for a model with a Softmax or an Attention, and wait until the others are done. They
take each input size but a cache's to be at least 1, as ONNX Runtime's Attention does; all others hold
for empty inputs too.

[Your own patterns](own-patterns.md) says how to ask why one does not apply, and how to write more.
)";
}

} // namespace fixpoint
