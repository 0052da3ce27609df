#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

struct MakeDynamic : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "make_dynamic",
        .title = "Make an Axis Dynamic",
        .purpose = "Names an axis of the inputs, and changes every constant that has its number "
                   "baked in. Functions are inlined first.",
        .example = "--inputs input_ids --inputs mask --axis 0 --name batch"};

    std::vector<ValueId> inputs;
    std::int64_t axis = 0;
    std::string name;

    std::vector<Parameter> parameters()
    {
        return {{"name", "Name", &name},
                {"axis", "Axis", &axis},
                {.key = "inputs",
                 .label = "Inputs",
                 .field = &inputs,
                 .among = Parameter::Among::Inputs}};
    }

    std::string suggest(const Situation& now);
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
