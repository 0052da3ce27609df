#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct Bind : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "bind",
        .title = "Bind Sizes",
        .purpose = "Writes numbers into the model in place of named sizes.",
        .example = "--dims batch=1 --dims sequence=128",
        .followUp = "simplify"};

    Bindings dims;

    std::vector<Parameter> parameters()
    {
        return {{"dims", "A number for each size to bind", &dims}};
    }
    static bool isOffered(const Situation& now) { return !now.types.sizes().all().empty(); }
    std::string suggest(const Situation& now);
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
