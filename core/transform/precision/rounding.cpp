#include "core/transform/precision/rounding.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"

namespace fixpoint {
namespace {

bool allows(const Formal* formal, DType dtype)
{
    return formal && std::ranges::any_of(formal->allowed, [&](const Type& type) {
               return type.isTensor() && type.dtype == dtype;
           });
}

} // namespace

bool computeIn(Draft& draft, const TypedGraph& types, SiteId site, DType from, DType to)
{
    const Node& node = types.nodeAt(site);
    const NodeId id = types.nodeIdAt(site);
    const Signature& signature = *types.at(site).op->signature;
    // A function may be called with several types.
    const auto typeOf = [&](ValueId value) {
        return types.scopeOf(site) == mainScope ? types.type(value) : commonType(types, value);
    };
    const auto cast = [&](ValueId source, DType dtype, ValueId result) {
        return draft.addOperation(node.graph, "Cast", {source},
                                  {Attribute::of("to", static_cast<std::int64_t>(dtype))}, result);
    };
    std::set<std::string_view> widened;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        const Formal* formal = formalAt(signature.inputs, input);
        if (node.inputs[input] && typeOf(node.inputs[input]).dtype == from && allows(formal, to)) {
            const ValueId wide = cast(node.inputs[input], to, {});
            draft.rewire(id).inputs[input] = wide;
            widened.insert(formal->typeVariable);
        }
    }
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
        const ValueId narrow = node.outputs[output];
        const Formal* formal = formalAt(signature.outputs, output);
        if (narrow && formal && widened.contains(formal->typeVariable)) {
            const ValueId wide = draft.addValue(node.graph, draft.nameOf(narrow) + "_wide");
            draft.rewire(id).outputs[output] = wide;
            cast(wide, from, narrow);
        }
    }
    return !widened.empty();
}

bool isHalfFloat(const Type& type)
{
    return type.dtype == DType::Float16 || type.dtype == DType::BFloat16;
}

Model withRealRounding(const TypedGraph& types)
{
    std::optional<Draft> draft;
    std::unordered_set<NodeId> seen;
    for (const SiteId site : types.order()) {
        const Operator* op = types.at(site).op;
        const Node& node = types.nodeAt(site);
        const SlotId result = types.output(site, 0);
        if (!op || !result || !types.type(result).isTensor() || !isHalfFloat(types.type(result)) ||
            op->traits.data != DataRole::Computed || op->traits.requantizes ||
            hasBodies(node.attributes) || node.is("Cast") ||
            !seen.insert(types.nodeIdAt(site)).second)
            continue;
        if (!draft)
            draft.emplace(types.index());
        computeIn(*draft, types, site, types.type(result).dtype, DType::Float32);
    }
    return draft ? std::move(*draft).finish().model : types.model();
}

} // namespace fixpoint
