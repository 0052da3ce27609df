#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct Adapt : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "adapt",
        .purpose =
            "Mends what a target cannot run: it binds the given sizes, changes the opset, adds "
            "Casts and puts in definitions. It is refused where anything is left.",
        .example = "--target tensorrt"};

    std::string target;
    Bindings sizes;

    std::vector<Parameter> parameters()
    {
        return {{"target", "A built-in target, or a file", &target},
                {"dims", "Sizes, for a target that needs static ones", &sizes,
                 Parameter::Need::Optional}};
    }
    static std::string describe(const Model& /*before*/) { return "Adapt to the target"; }
    void apply(Draft& draft) const;
};

} // namespace fixpoint
