#include "core/transform/precision/rounding.h"

#include "core/edit/declare.h"
#include "core/edit/draft.h"

namespace fixpoint {
namespace {

bool allowsSingle(const Formal* formal)
{
    return formal && std::ranges::any_of(formal->allowed, [](const Type& type) {
               return type.isTensor() && type.dtype == DType::Float32;
           });
}

void computeInSingle(Draft& draft, const TypedGraph& types, SiteId site)
{
    const Node& node = types.nodeAt(site);
    const NodeId id = types.nodeIdAt(site);
    const Signature& signature = *types.at(site).op->signature;
    // A function may be called with several types.
    const auto typeOf = [&](ValueId value) {
        return types.scopeOf(site) == mainScope ? types.type(value) : commonType(types, value);
    };
    const auto cast = [&](ValueId from, DType dtype, ValueId to) {
        return draft.addOperation(node.graph, "Cast", {from},
                                  {Attribute::of("to", static_cast<std::int64_t>(dtype))}, to);
    };
    std::set<std::string_view> widened;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        const Formal* formal = formalAt(signature.inputs, input);
        if (node.inputs[input] && isHalfFloat(typeOf(node.inputs[input])) && allowsSingle(formal)) {
            const ValueId wide = cast(node.inputs[input], DType::Float32, {});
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
            cast(wide, typeOf(narrow).dtype, narrow);
        }
    }
}

} // namespace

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
        computeInSingle(*draft, types, site);
    }
    return draft ? std::move(*draft).finish().model : types.model();
}

} // namespace fixpoint
