#include "core/infer/types/rerun.h"

namespace fixpoint {

std::string LoneHost::sizeName(std::size_t output, std::size_t axis)
{
    return fmt::format("{}:{}:{}", nodeName_, output, axis);
}

BodyTypes LoneHost::inferBody(GraphId /*body*/, std::span<const Type> /*inputs*/, Reach /*reach*/)
{
    throw RuleStopped{};
}

std::vector<const Type*> inputTypesAt(const TypedGraph& types, SiteId site)
{
    std::vector<const Type*> inputs;
    for (std::size_t index = 0; index < types.nodeAt(site).inputs.size(); ++index) {
        const SlotId slot = types.input(site, index);
        inputs.push_back(slot ? &types.type(slot) : nullptr);
    }
    return inputs;
}

bool canRerun(const TypedGraph& types, SiteId site)
{
    const std::vector<Attribute>& attributes = types.nodeAt(site).attributes;
    return types.at(site).op && !hasBodies(attributes) && !hasReferences(attributes);
}

Outcome rerun(const Operator& op, const Node& node, std::span<const Type* const> inputs)
{
    LoneHost host(node.name);
    return evaluate(op, {op.opset, node.attributes, inputs, node.outputs}, host);
}

} // namespace fixpoint
