#pragma once

#include "core/compare/judge.h"
#include "core/edit/edit.h"

namespace fixpoint {

/// The newest token is always last in the cache, and a mask hides the places before the oldest. So
/// the causal mask and all relative positions are those of a full cache, whatever the exporter
/// wrote.
struct FixCache {
    static constexpr EditInfo info{
        .name = "fix_cache",
        .title = "Fix the Cache's Length",
        .purpose =
            "Gives a decoder a cache that keeps its length, so that one set of sizes serves "
            "every step. A mask says which places are filled, and an input gives the position.",
        .example = "--length 256",
        .sentence = "Fix the cache's length to {length}"};

    std::int64_t length = 0;
    std::int64_t tokens = 1;

    Parameters parameters()
    {
        return {needs("length", &length, "How many tokens the cache holds").labelled("Length"),
                takes("tokens", &tokens, "How many new tokens a step takes")
                    .labelled("Tokens in a step")};
    }
    static bool isOffered(const Situation& now);
    std::string suggest(const Situation& now);
    void apply(Draft& draft) const;
};

/// Holds a step with a cache that is partly filled against the same step of the source, which is
/// `options.against`.
Judgement judgeFixedCache(const Model& model, const VerifyOptions& given, const Context& context);

} // namespace fixpoint
