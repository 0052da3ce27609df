#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

/// The oldest that a model can be converted to.
inline constexpr int oldestOpset = 7;

struct SetOpset {
    static constexpr EditInfo info{
        .name = "set_opset",
        .title = "Change the Opset",
        .purpose = "Writes every node in the form of another opset, from 7 up, so that it computes "
                   "the same. The IR version follows the opset, unless one above 0 is given.",
        .example = "--version 17"};

    std::int64_t version = 0;
    /// 0 lets it follow the opset.
    std::int64_t irVersion = 0;

    Parameters parameters()
    {
        return {needs("version", &version, "The opset to convert to").labelled("Opset"),
                takes("ir_version", &irVersion, "The IR version, where 0 lets it follow the opset")
                    .labelled("IR version")};
    }
    std::string suggest(const Situation& now);
    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
};

} // namespace fixpoint
