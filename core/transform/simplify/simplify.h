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

std::string patternAtNode(std::string_view pattern, std::string_view node);

/// The text of docs/patterns.md.
std::string patternReference();

} // namespace fixpoint
