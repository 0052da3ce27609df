#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

/// Weights of this many elements are stored in float16 even where their reader stays float32.
inline constexpr std::uint64_t fewestRoundedElements = 256;

struct ConvertToFloat16 : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "convert_to_float16",
        .title = "Convert to Float16",
        .purpose = "Halves the weights. Nodes that float16 would harm stay float32, each with its "
                   "reason. Functions are inlined first.",
        .example = "--keep Softmax --keep /decoder/head"};

    bool keepPorts = true;
    std::vector<std::string> keep;
    std::vector<std::string> overflows;
    std::vector<std::string> widen;

    std::vector<Parameter> parameters()
    {
        return {
            {"keep_ports", "Keep the inputs and outputs in float32", &keepPorts,
             Parameter::Need::Optional},
            {"keep", "Operators, nodes or modules to keep in float32", &keep,
             Parameter::Need::Optional},
            {"overflows", "Values that overflowed in a run", &overflows, Parameter::Need::Optional},
            {"widen", "Nodes to compute in float32, with their weights in float16", &widen,
             Parameter::Need::Optional}};
    }

    static std::string describe(const Model& /*before*/) { return "Convert to float16"; }

    void apply(Draft& draft) const;
    /// Keeps more in float32.
    std::optional<std::string> retreat(const Retrial& retrial);
};

} // namespace fixpoint
