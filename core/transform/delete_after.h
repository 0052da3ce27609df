#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct DeleteAfter {
    static constexpr EditInfo info{.name = "delete_after",
                                   .purpose =
                                       "Makes a value an output, and removes all that depends "
                                       "on it and what no output needs any more.",
                                   .example = "--value logits"};

    ValueId value;

    Parameters parameters() { return {needs("value", &value, "The last value to keep")}; }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
