#include "core/edit/graph_copy.h"
#include "core/transform/dead_parts.h"
#include "core/transform/no_ops.h"
#include "core/transform/simplify/patterns.h"

namespace fixpoint {
namespace {

/// Each round starts from fresh types, which know what changes have done inside bodies and calls.
constexpr int mostRounds = 32;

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

std::vector<Pattern> simplifyingPatterns()
{
    return {{"remove unused", "has no reader, and is removed", &Rewriter::removeIfUnused},
            {"inline decided branch", "always takes one branch, which replaces it",
             inlineDecidedBranch},
            foldKnownContents(),
            removeNoOps(),
            foldReshapeTargets(),
            mergeEqualConstants(),
            mergeEqualNodes()};
}

} // namespace

struct Simplify : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "simplify",
        .title = "Simplify",
        .purpose = "Folds known values, evaluates constant sub-graphs where the file does not "
                   "grow, inlines decided Ifs, and removes no-ops, duplicates and dead nodes."};

    static std::string describe(const Model& /*before*/) { return "Simplify"; }

    static void apply(Draft& draft)
    {
        // A guard against an empty input would look like a branch that is never taken.
        draft.allowEmptyInputs();
        for (int round = 0; round < mostRounds; ++round) {
            std::vector<Pattern> patterns = simplifyingPatterns();
            // A run is slow, so it waits for what inference can fold.
            if (round > 0)
                patterns.insert(patterns.begin() + 1, foldByRunning(draft));
            if (rewrite(draft, patterns) == 0 && round > 0)
                break;
            removeDeadParts(draft);
        }
    }
};

FIXPOINT_TRANSFORM(Simplify)

} // namespace fixpoint
