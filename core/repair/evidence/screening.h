#pragma once

#include "core/repair/evidence/proposal.h"

namespace fixpoint {

/// Rules changes out quickly, by following one to the failing node and a little beyond.
class Screening {
public:
    enum class Outlook {
        Hopeless, ///< it is sure to leave the problem, or to break a sound node
        Unknown,  ///< it leads through a body or a call
        Blocked,  ///< it resolves the problem, but a node soon after fails
        Clear,
    };

    Screening(const TypedGraph& types, const Problem& problem);

    /// All changed nodes must lie in the scope.
    Outlook outlookFor(const Proposal& proposal, ScopeId scope);
    /// Counts the work so far.
    std::size_t visits() const { return visits_; }

private:
    /// Each gives an outlook where the matter is settled.
    std::optional<Outlook> start();
    std::optional<Outlook> visit(SiteId site);
    std::optional<Outlook> passOn(ValueId value, const Type* type);
    const NodeResult& evaluate(const Operator& op, const Node& node);
    std::optional<Outlook> escape() const;

    const TypedGraph& types_;
    SiteId failing_;
    OutcomeCache cache_;
    std::size_t visits_ = 0;

    const Proposal* proposal_ = nullptr;
    ScopeId scope_;
    bool isResolved_ = false;
    std::unordered_map<ValueId, const Type*> changed_;
    /// Within one scope, sites are numbered in topological order.
    std::set<SiteId> pending_;
    std::vector<const Type*> inputs_;
};

} // namespace fixpoint
