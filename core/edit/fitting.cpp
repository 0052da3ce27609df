#include "core/edit/fitting.h"

#include "core/infer/types/rerun.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {

std::size_t connectableInputs(const TypedGraph& types, SiteId site)
{
    const std::size_t own = types.nodeAt(site).inputs.size();
    const Operator* op = types.at(site).op;
    return std::max(own, op ? greatestCount(op->signature->inputs).value_or(own + 1) : own + 1);
}

std::string inputNameAt(const TypedGraph& types, SiteId site, std::size_t input)
{
    const Operator* op = types.at(site).op;
    const Formal* formal = op ? formalAt(op->signature->inputs, input) : nullptr;
    return formal && formal->option != Formal::Option::Variadic ? formal->name
                                                                : fmt::format("input {}", input);
}

DType dtypeForInput(const TypedGraph& types, SiteId site, std::size_t input)
{
    const Operator* op = types.at(site).op;
    const Formal* formal = op ? formalAt(op->signature->inputs, input) : nullptr;
    if (!formal)
        return DType::Unknown;
    for (std::size_t other = 0; const Type* type : inputTypesAt(types, site)) {
        const Formal* sibling = formalAt(op->signature->inputs, other);
        if (other++ != input && type && sibling && !formal->typeVariable.empty() &&
            sibling->typeVariable == formal->typeVariable)
            return type->dtype;
    }
    return formal->allowed.size() == 1 ? formal->allowed[0].dtype : DType::Unknown;
}

Result<Type> typeIfConnected(const TypedGraph& types, SiteId site, std::size_t input, SlotId source)
{
    if (types.producer(source) == site)
        return failure("a node cannot read its own output");
    if (!canRerun(types, site))
        return Type{};
    std::vector<const Type*> inputs = inputTypesAt(types, site);
    const Operator& op = *types.at(site).op;
    // Inputs that are still to be connected are no reason against this one.
    const Type unknown;
    inputs.resize(std::max({inputs.size(), input + 1, leastCount(op.signature->inputs)}));
    for (std::size_t other = 0; other < leastCount(op.signature->inputs); ++other)
        inputs[other] = inputs[other] ? inputs[other] : &unknown;
    inputs[input] = &types.type(source);
    const Outcome outcome = rerun(op, types.nodeAt(site), inputs);
    if (outcome.fault)
        return failure("{}", printable(outcome.fault->message));
    return outcome.outputs.empty() ? Type{} : outcome.outputs[0];
}

} // namespace fixpoint
