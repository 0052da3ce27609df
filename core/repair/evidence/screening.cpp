#include "core/repair/evidence/screening.h"

#include "core/infer/types/callee.h"
#include "core/infer/types/rerun.h"

namespace fixpoint {

Screening::Screening(const TypedGraph& types, const Problem& problem)
    : types_(types), failing_(types.site(problem.scope, problem.node))
{
}

Screening::Outlook Screening::outlookFor(const Proposal& proposal, ScopeId scope)
{
    constexpr std::size_t visitsBeyond = 80;
    proposal_ = &proposal;
    scope_ = scope;
    isResolved_ = proposal.bypassed == types_.nodeIdAt(failing_);
    changed_.clear();
    pending_.clear();
    std::optional<Outlook> outlook = start();
    for (std::size_t beyond = 0; !outlook && !pending_.empty() && beyond < visitsBeyond;
         beyond += isResolved_ ? 1 : 0) {
        const SiteId site = pending_.extract(pending_.begin()).value();
        if (!isResolved_ && scope_ == types_.scopeOf(failing_) && site > failing_)
            break;
        outlook = visit(site);
    }
    return outlook.value_or(isResolved_ ? Outlook::Clear : Outlook::Hopeless);
}

std::optional<Screening::Outlook> Screening::start()
{
    for (const auto& [value, type] : proposal_->sources) {
        if (value.index >= types_.model().values.size())
            changed_[value] = cache_.intern(type);
        else if (const auto outlook = passOn(value, cache_.intern(type)))
            return outlook;
    }
    for (const Node& node : proposal_->newNodes) {
        const Operator* op = operatorOf(types_.model(), node, types_.options().operators);
        if (!op)
            return Outlook::Hopeless;
        const NodeResult& result = evaluate(*op, node);
        if (result.outcome.fault || result.outputs.empty())
            return Outlook::Hopeless;
        changed_[node.outputs[0]] = result.outputs[0];
    }
    for (const auto& [id, node] : proposal_->changedNodes) {
        if (node.graph != types_.scope(scope_).graph)
            return Outlook::Unknown;
        pending_.insert(types_.site(scope_, id));
    }
    return std::nullopt;
}

std::optional<Screening::Outlook> Screening::escape() const
{
    return isResolved_ ? std::nullopt : std::optional(Outlook::Unknown);
}

std::optional<Screening::Outlook> Screening::passOn(ValueId value, const Type* type)
{
    if (*type == types_.type(types_.slot(scope_, value)))
        return std::nullopt;
    changed_[value] = type;
    bool leavesScope =
        scope_ != mainScope && (types_.index().definition(value).isOutput ||
                                types_.model().values[value].graph != types_.scope(scope_).graph);
    for (const Use& use : types_.index().uses(value)) {
        if (types_.model().nodes[use.node].graph == types_.scope(scope_).graph)
            pending_.insert(types_.site(scope_, use.node));
        else
            leavesScope = true;
    }
    return leavesScope ? escape() : std::nullopt;
}

const NodeResult& Screening::evaluate(const Operator& op, const Node& node)
{
    ++visits_;
    inputs_.clear();
    for (const ValueId input : node.inputs) {
        if (const auto found = changed_.find(input); found != changed_.end())
            inputs_.push_back(found->second);
        else
            inputs_.push_back(input ? &types_.type(types_.slot(scope_, input)) : nullptr);
    }
    // A wide node takes longer.
    constexpr std::size_t inputsPerVisit = 8;
    visits_ += inputs_.size() / inputsPerVisit;
    LoneHost host(node.name);
    return *cache_.evaluate(op, {op.opset, node.attributes, inputs_, node.outputs}, host);
}

std::optional<Screening::Outlook> Screening::visit(SiteId site)
{
    if (!canRerun(types_, site))
        return escape();
    const auto changed = proposal_->changedNodes.find(types_.nodeIdAt(site));
    const Node& node =
        changed == proposal_->changedNodes.end() ? types_.nodeAt(site) : changed->second;
    const Operator* op = node.opType == types_.nodeAt(site).opType
                             ? types_.at(site).op
                             : operatorOf(types_.model(), node, types_.options().operators);
    if (!op)
        return Outlook::Hopeless;
    const NodeResult& result = evaluate(*op, node);
    if (result.outcome.fault) {
        const Health health = types_.at(site).health;
        if (site == failing_ || health == Health::Sound)
            return Outlook::Hopeless;
        return isResolved_ && health == Health::Silenced ? std::optional(Outlook::Blocked)
                                                         : std::nullopt;
    }
    isResolved_ = isResolved_ || site == failing_;
    for (std::size_t output = 0; output < std::min(node.outputs.size(), result.outputs.size());
         ++output) {
        if (!node.outputs[output])
            continue;
        if (const auto outlook = passOn(node.outputs[output], result.outputs[output]))
            return outlook;
    }
    return std::nullopt;
}

} // namespace fixpoint
