#include "core/repair/known_problems.h"

namespace fixpoint {

ProblemKey keyOf(const Problem& problem)
{
    return {problem.kind, problem.node, problem.node ? ValueId{} : problem.value};
}

KnownProblems::KnownProblems(const TypedGraph& types) : isUnsound_(types.model().nodes.size())
{
    for (const Problem& problem : types.problems())
        keys_.insert(keyOf(problem));
    for (const SiteId site : types.order()) {
        if (types.at(site).health != Health::Sound)
            isUnsound_[types.nodeIdAt(site).index] = true;
    }
}

bool KnownProblems::isCausedByEdit(const Problem& problem) const
{
    const bool wasUnsound =
        problem.node.index < isUnsound_.size() && isUnsound_[problem.node.index];
    return problem.severity == Severity::Error && !contains(problem) && !wasUnsound;
}

} // namespace fixpoint
