#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct InlineFunctions : TransformDefaults {
    static constexpr TransformInfo info{.name = "inline_functions",
                                        .title = "Inline Functions",
                                        .purpose =
                                            "Replaces every call by the nodes of its function."};

    static bool isOffered(const Situation& now) { return !now.types.model().functions->empty(); }
    static std::string describe(const Model& /*before*/) { return "Inline the functions"; }
    /// Leaves the draft settled.
    static void apply(Draft& draft);
};

} // namespace fixpoint
