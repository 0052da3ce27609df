#include "core/edit/graph_copy.h"
#include "core/transform/dead_parts.h"
#include "core/transform/simplify/patterns.h"

namespace fixpoint {
namespace {

/// Each round starts from fresh types, which know what changes have done inside bodies and calls.
constexpr int mostRounds = 32;

bool removeNoOp(Rewriter& rewriter, NodeId id)
{
    const Node& node = rewriter.node(id);
    const NoOpTest isNoOp = rewriter.traits(id).isNoOp;
    if (!isNoOp || !node.input(0) || !node.output(0) || hasReferences(node.attributes))
        return false;
    const std::vector<const Type*> inputs = rewriter.inputTypes(id);
    const NodeView view{rewriter.op(id)->opset, node.attributes, inputs, node.outputs};
    return isNoOp(view, rewriter.type(node.output(0))) && rewriter.bypass(id, node.input(0));
}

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
            {"remove no-op", "does nothing, and is removed", removeNoOp},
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
