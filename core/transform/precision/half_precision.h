#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

/// Weights of this many elements are stored in float16 even where their reader stays float32.
inline constexpr std::uint64_t fewestRoundedElements = 256;

struct ConvertToFloat16 {
    static constexpr EditInfo info{
        .name = "convert_to_float16",
        .title = "Convert to Float16",
        .purpose = "Halves the weights. Nodes that float16 would harm stay float32, each with its "
                   "reason. Functions are inlined first.",
        .example = "--keep Softmax --keep /decoder/head"};

    bool keepPorts = true;
    std::vector<std::string> keep;
    std::vector<std::string> overflows;
    std::vector<std::string> widen;
    bool usesBFloat16 = false;
    std::string target = "onnxruntime-cpu";

    DType dtype() const { return usesBFloat16 ? DType::BFloat16 : DType::Float16; }

    Parameters parameters()
    {
        return {takes("keep_ports", &keepPorts, "Keep the inputs and outputs in float32"),
                takes("keep", &keep, "Operators, nodes or modules to keep in float32"),
                takes("overflows", &overflows, "Values that overflowed in a run"),
                takes("widen", &widen, "Nodes with only their weights in float16"),
                takes("bfloat16", &usesBFloat16,
                      "Take bfloat16, which has the range of float32 and fewer digits"),
                takes("target", &target,
                      "The built-in target, or its file, that says which nodes have a kernel")
                    .labelled("Target")};
    }

    std::string describe(const Model& before) const;
    void apply(Draft& draft) const;
    /// Keeps more in float32.
    std::optional<std::string> retreat(const Retrial& retrial);
};

} // namespace fixpoint
