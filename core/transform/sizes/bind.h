#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Bind {
    static constexpr EditInfo info{.name = "bind",
                                   .title = "Bind Sizes",
                                   .purpose =
                                       "Writes numbers into the model in place of named sizes.",
                                   .example = "--dims batch=1 --dims sequence=128",
                                   .followUp = "simplify"};

    Bindings dims;

    Parameters parameters() { return {needs("dims", &dims, "A number for each size to bind")}; }
    static bool isOffered(const Situation& now) { return !now.types.sizes().all().empty(); }
    std::string suggest(const Situation& now);
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

/// What Bind does, without its advice.
void bindSizes(Draft& draft, const Bindings& dims);

} // namespace fixpoint
