#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct Extract : TransformDefaults {
    static constexpr TransformInfo info{.name = "extract",
                                        .title = "Extract a Sub-graph",
                                        .purpose =
                                            "Keeps what computes the outputs, and cuts it off at "
                                            "the inputs. Without outputs, the model keeps its own. "
                                            "Nothing is kept only for its shape.",
                                        .example = "--outputs hidden --inputs embedded"};

    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;

    std::vector<Parameter> parameters()
    {
        return {{"inputs", "Inputs", &inputs, Parameter::Need::Optional},
                {"outputs", "Outputs", &outputs, Parameter::Need::Optional}};
    }
    static bool isOffered(const Situation& now) { return !now.values.empty(); }
    std::string suggest(const Situation& now);
    static std::string describe(const Model& /*before*/) { return "Extract a sub-graph"; }
    void apply(Draft& draft) const;
};

} // namespace fixpoint
