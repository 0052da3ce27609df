#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Adapt {
    static constexpr EditInfo info{
        .name = "adapt",
        .purpose = "Rewrites the model until a target runs it: it binds the given sizes, folds "
                   "constants, changes the opset, and writes each node that the target lacks in "
                   "operators that it has. It is refused where anything is left.",
        .example = "--target tensorrt",
        .sentence = "Adapt to the target"};

    std::string target;
    Bindings sizes;
    bool fuses = true;

    Parameters parameters()
    {
        return {needs("target", &target, "A built-in target, or a file"),
                takes("dims", &sizes, "For a target that needs static sizes"),
                takes("fuse", &fuses, "Whether nodes may be fused, and folded into weights")};
    }
    void apply(Draft& draft) const;
    /// Stops fusing.
    std::optional<std::string> retreat(const Retrial& retrial);
};

} // namespace fixpoint
