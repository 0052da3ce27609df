#include "core/transform/no_ops.h"

namespace fixpoint {
namespace {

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

} // namespace

Pattern removeNoOps()
{
    return {"remove no-op", "does nothing, and is removed", removeNoOp};
}

Pattern removeIdleCasts()
{
    return {"remove idle cast", "changes no type, and is removed",
            [](Rewriter& rewriter, NodeId id) {
                return rewriter.node(id).is("Cast") && removeNoOp(rewriter, id);
            }};
}

} // namespace fixpoint
