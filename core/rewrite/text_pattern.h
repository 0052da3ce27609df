#pragma once

#include "core/rewrite/equation.h"

namespace fixpoint {

/// A user's rule, in the opsets of the model that it is for. docs/own-patterns.md has the forms.
struct RuleText {
    /// A NodePattern. Its last node is replaced, and the others go where nothing else reads them.
    std::string_view find;
    /// Nodes, or just an operator, which then reads all that `find` leaves open.
    std::string_view with;
    /// A TextGuard.
    std::string_view where;
    std::function<bool(const Model&, NodeId)> mayReplace;
};

/// It notes in `misses`, which must outlive it, where a match is left.
Result<Pattern> textPattern(const RuleText& rule, const ModelIndex& target, Misses& misses);

/// The nodes of each match, the last node of `find` first.
Result<std::vector<std::vector<NodeId>>> matchesOf(const ModelIndex& index, std::string_view find);

} // namespace fixpoint
