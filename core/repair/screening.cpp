#include "core/repair/screening.h"

#include "core/infer/types/rerun.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {

Screening::Screening(const TypedGraph& types, const Problem& problem)
    : types_(types), problem_(problem), failing_(types.site(problem.scope, problem.node))
{
}

bool Screening::mightResolve(const Candidate& candidate)
{
    changed_.clear();
    pending_.clear();
    Verdict verdict = start(candidate);
    while (verdict == Verdict::Open && !pending_.empty()) {
        const SiteId site = pending_.extract(pending_.begin()).value();
        verdict = evaluate(site, types_.nodeAt(site));
    }
    return verdict == Verdict::Maybe;
}

Screening::Verdict Screening::start(const Candidate& candidate)
{
    const Edit& edit = candidate.fix.edits.front();
    if (const auto* set = std::get_if<SetAttribute>(&edit); set && candidate.site) {
        Node node = types_.nodeAt(candidate.site);
        std::erase_if(node.attributes,
                      [&](const Attribute& old) { return old.name == set->attribute.name; });
        node.attributes.push_back(set->attribute);
        return evaluate(candidate.site, node);
    }
    if (const auto* connect = std::get_if<ConnectConstant>(&edit))
        return evaluate(candidate.site, types_.nodeAt(candidate.site), connect->input,
                        cache_.intern(typeWithContents(connect->tensor)));
    if (const auto* set = std::get_if<SetConstant>(&edit))
        return setType(candidate.slot, cache_.intern(typeWithContents(set->tensor)));
    if (const auto* set = std::get_if<SetType>(&edit))
        return setType(candidate.slot, cache_.intern(types_.sizes().resolve(set->type)));
    if (std::holds_alternative<TransposeConstant>(edit)) {
        Type type = types_.type(candidate.slot).withoutContents();
        std::ranges::reverse(*type.shape);
        return setType(candidate.slot, cache_.intern(std::move(type)));
    }
    return Verdict::Maybe;
}

Screening::Verdict Screening::setType(SlotId slot, const Type* type)
{
    if (*type == types_.type(slot))
        return Verdict::Open;
    changed_[slot] = type;
    const ScopeId scope = types_.scopeOf(slot);
    const ValueId value = types_.valueAt(slot);
    if (scope != mainScope && types_.index().definition(value).isOutput)
        return Verdict::Maybe;
    for (const Use& use : types_.index().uses(value)) {
        if (types_.model().nodes[use.node].graph != types_.scope(scope).graph)
            return Verdict::Maybe;
        const SiteId site = types_.site(scope, use.node);
        if (scope != problem_.scope || site <= failing_)
            pending_.insert(site);
    }
    return Verdict::Open;
}

Screening::Verdict Screening::evaluate(SiteId site, const Node& node, std::size_t replacedInput,
                                       const Type* replacement)
{
    if (!canRerun(types_, site))
        return Verdict::Maybe;
    std::vector<const Type*> inputs = inputTypesAt(types_, site);
    for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (const auto found = changed_.find(types_.input(site, input)); found != changed_.end())
            inputs[input] = found->second;
        if (input == replacedInput)
            inputs[input] = replacement;
    }
    const Operator& op = *types_.at(site).op;
    LoneHost host(node.name);
    const NodeResult& result =
        *cache_.evaluate(op, {op.opset, node.attributes, inputs, node.outputs}, host);
    if (result.outcome.fault)
        return site == failing_ || types_.at(site).health == Health::Sound ? Verdict::No
                                                                           : Verdict::Open;
    if (site == failing_)
        return Verdict::Maybe;
    for (std::size_t output = 0; output < node.outputs.size(); ++output) {
        if (node.outputs[output] &&
            setType(types_.output(site, output), result.outputs[output]) == Verdict::Maybe)
            return Verdict::Maybe;
    }
    return Verdict::Open;
}

} // namespace fixpoint
