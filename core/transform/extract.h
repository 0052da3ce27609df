#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct Extract {
    static constexpr EditInfo info{.name = "extract",
                                   .title = "Extract a Sub-graph",
                                   .purpose =
                                       "Keeps what computes the outputs, and cuts it off at "
                                       "the inputs. Without outputs, the model keeps its own. "
                                       "Nothing is kept only for its shape.",
                                   .example = "--outputs hidden --inputs embedded",
                                   .sentence = "Extract a sub-graph"};

    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;

    Parameters parameters()
    {
        return {takes("inputs", &inputs, "The values that become inputs").labelled("Inputs"),
                takes("outputs", &outputs, "The values that become outputs").labelled("Outputs")};
    }
    static bool isOffered(const Situation& now) { return !now.values.empty(); }
    std::string suggest(const Situation& now);
    void apply(Draft& draft) const;
};

} // namespace fixpoint
