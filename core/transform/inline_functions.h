#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct InlineFunctions {
    static constexpr EditInfo info{.name = "inline_functions",
                                   .title = "Inline Functions",
                                   .purpose = "Replaces every call by the nodes of its function.",
                                   .sentence = "Inline the functions"};

    static bool isOffered(const Situation& now) { return !now.types.model().functions->empty(); }
    /// Leaves the draft settled.
    static void apply(Draft& draft);
};

} // namespace fixpoint
