#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Adapt {
    static constexpr EditInfo info{
        .name = "adapt",
        .purpose =
            "Mends what a target cannot run: it binds the given sizes, changes the opset, adds "
            "Casts and puts in definitions. It is refused where anything is left.",
        .example = "--target tensorrt",
        .sentence = "Adapt to the target"};

    std::string target;
    Bindings sizes;

    Parameters parameters()
    {
        return {needs("target", &target, "A built-in target, or a file"),
                takes("dims", &sizes, "For a target that needs static sizes")};
    }
    void apply(Draft& draft) const;
};

} // namespace fixpoint
