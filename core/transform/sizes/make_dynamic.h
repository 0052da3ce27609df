#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct MakeDynamic {
    static constexpr EditInfo info{
        .name = "make_dynamic",
        .title = "Make an Axis Dynamic",
        .purpose = "Names an axis of the inputs, and changes every constant that has its number "
                   "baked in. Functions are inlined first.",
        .example = "--inputs input_ids --inputs mask --axis 0 --name batch"};

    std::vector<ValueId> inputs;
    std::int64_t axis = 0;
    std::string name;

    Parameters parameters()
    {
        return {needs("name", &name, "The name of the new size").labelled("Name"),
                needs("axis", &axis, "Its axis in each input, from 0").labelled("Axis"),
                needs("inputs", &inputs, "The inputs that get it")
                    .labelled("Inputs", Parameter::Among::Inputs)};
    }

    std::string suggest(const Situation& now);
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
