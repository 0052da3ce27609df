#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct Simplify : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "simplify",
        .title = "Simplify",
        .purpose =
            "Folds what is known into constants and weights, merges and fuses nodes, computes "
            "each size once, and removes what does nothing.",
        .example = "--skip 'fuse gelu' --check"};

    /// Names of patterns.
    std::vector<std::string> skip;
    bool checks = false;

    std::vector<Parameter> parameters();
    std::string suggest(const Situation& now);
    static std::string describe(const Model& /*before*/) { return "Simplify"; }
    void apply(Draft& draft) const;
};

/// The text of docs/patterns.md.
std::string patternReference();

} // namespace fixpoint
