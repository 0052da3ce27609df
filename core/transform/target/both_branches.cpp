#include "core/transform/target/both_branches.h"

#include "core/edit/graph_copy.h"
#include "core/rewrite/rewriter.h"

namespace fixpoint {
namespace {

/// With static sizes, only an index or an integer divisor can make a sound node fail.
bool cannotFail(const LiveGraph& graph, NodeId id)
{
    const Node& node = graph.node(id);
    const auto isVariableInteger = [&](ValueId input) {
        return isInteger(graph.type(input).dtype) && !graph.constant(input);
    };
    const bool mayIndexOrDivide = node.opType.starts_with("Gather") ||
                                  node.opType.starts_with("Scatter") || node.is("Div") ||
                                  node.is("Mod") || !graph.traits(id).lookups.empty();
    return graph.op(id) && graph.isSound(id) && graph.traits(id).purity != Purity::Random &&
           !hasBodies(node.attributes) &&
           std::ranges::all_of(node.outputs,
                               [&](ValueId output) {
                                   return !output || graph.type(output).elementCount().isNumber();
                               }) &&
           !(mayIndexOrDivide && isVariableInteger(node.input(1)));
}

bool canRunBoth(const LiveGraph& graph, NodeId id)
{
    const Node& node = graph.node(id);
    const auto hasStaticType = [&](ValueId output) {
        return !output ||
               (graph.type(output).isTensor() && graph.type(output).elementCount().isNumber());
    };
    return graph.isSound(id) && std::ranges::all_of(node.outputs, hasStaticType) &&
           std::ranges::all_of(node.bodies(), [&](GraphId body) {
               return std::ranges::all_of(*graph.model().graphs[body].nodes, [&](NodeId inner) {
                   return graph.contains(inner) && cannotFail(graph, inner);
               });
           });
}

/// Returns the copies of its outputs.
std::vector<ValueId> copyBranch(Draft& draft, const Node& owner, std::string_view name)
{
    const GraphId body = owner.attribute(name)->graph();
    const Model& source = draft.before().model();
    draft.releaseNames(body);
    GraphCopy copy(source, draft);
    for (const ValueId captured : draft.before().graph(body).captures)
        copy.map(captured, captured);
    copy.contents(body, owner.graph);
    std::vector<ValueId> results;
    for (const Declaration& output : *source.graphs[body].outputs)
        results.push_back(copy.value(output.value, owner.graph));
    return results;
}

void replaceByWhere(Draft& draft, const Node& node)
{
    const ValueId noAxes = draft.addConstant(node.graph, "no_axes", integerVector({}));
    const ValueId condition = draft.addOperation(node.graph, "Reshape", {node.input(0), noAxes});
    const std::vector<ValueId> onTrue = copyBranch(draft, node, "then_branch");
    const std::vector<ValueId> onFalse = copyBranch(draft, node, "else_branch");
    for (const auto [output, first, second] : std::views::zip(node.outputs, onTrue, onFalse)) {
        if (output)
            draft.addOperation(node.graph, "Where", {condition, first, second}, {}, output);
    }
}

} // namespace

bool computeBothBranches(Draft& draft, std::span<const TargetGap> gaps)
{
    constexpr int opsetOfWhere = 9;
    std::set<NodeId> lacking;
    for (const TargetGap& gap : gaps) {
        if (gap.cause == TargetGap::Cause::Operator && draft.types().nodeAt(gap.site).is("If"))
            lacking.insert(draft.types().nodeIdAt(gap.site));
    }
    if (lacking.empty() || defaultOpset(draft.model(), Model::mainGraph) < opsetOfWhere)
        return false;
    const Pattern pattern{
        "If as both branches, since the target lacks the operator",
        "computes both branches and picks one, since the target lacks the operator",
        [&](Rewriter& rewriter, NodeId id) {
            if (!lacking.contains(id) || !canRunBoth(rewriter, id))
                return false;
            rewriter.replace(
                id, [node = rewriter.node(id)](Draft& into) { replaceByWhere(into, node); });
            return true;
        }};
    return rewrite(draft, std::array{pattern}) > 0;
}

} // namespace fixpoint
