#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Simplify {
    static constexpr EditInfo info{
        .name = "simplify",
        .title = "Simplify",
        .purpose =
            "Folds what is known into constants and weights, merges and fuses nodes, computes "
            "each size once, and removes what does nothing.",
        .example = "--skip 'fuse gelu'",
        .sentence = "Simplify"};

    /// Names of patterns, each for all nodes or, from `patternAtNode`, for one.
    std::vector<std::string> skip;

    Parameters parameters();
    void apply(Draft& draft) const;
    /// Leaves out the rewrites at fault.
    std::optional<std::string> retreat(const Retrial& retrial);
};

/// What a target leaves to Simplify's patterns.
struct Confines {
    /// Whether a pattern may bring in that operator.
    std::function<bool(std::string_view opType)> allows;
    /// Whether nodes may be fused, and folded into weights.
    bool mayFuse = true;
    /// Names of patterns.
    std::set<std::string> skip;
    /// It is filled in: the pattern that last made or changed each node.
    std::map<NodeId, std::string> makers;
};

/// It also folds the constants that grow by that, and fuses no attention. Leaves the draft settled.
void simplifyWithin(Draft& draft, Confines& confines);

std::vector<std::string> patternNames();
std::string patternAtNode(std::string_view pattern, std::string_view node);

/// The text of docs/patterns.md.
std::string patternReference();

} // namespace fixpoint
