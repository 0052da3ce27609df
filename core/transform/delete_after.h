#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct DeleteAfter : TransformDefaults {
    static constexpr TransformInfo info{.name = "delete_after",
                                        .purpose =
                                            "Makes a value an output, and removes all that depends "
                                            "on it and what no output needs any more.",
                                        .example = "--value logits"};

    ValueId value;

    std::vector<Parameter> parameters() { return {{"value", "The last value to keep", &value}}; }
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
