#include "widgets/window/tool_goals.h"

#include <array>

namespace fixpoint {

std::span<const ToolEntry> toolEntries()
{
    static constexpr const char* smaller = "Make It &Smaller or Faster";
    static constexpr const char* sizes = "Change Its Si&zes";
    static constexpr const char* ports = "Change Its &Inputs and Outputs";
    static constexpr const char* runtime = "Fit It to a &Runtime";
    static constexpr const char* cut = "&Cut or Join";
    static constexpr const char* layers = "Change Every &Layer";
    static constexpr auto entries = std::to_array<ToolEntry>({
        {"simplify", smaller, "optimize optimise onnxsim slim fold fuse"},
        {"quantise", smaller, "quantize quantization int8 int4 QDQ GPTQ compress"},
        {"convert_to_float16", smaller, "fp16 bf16 bfloat16 half precision"},
        {"find_float32_set", smaller, "fp16 mixed precision overflow narrow"},
        {"freeze_weights", smaller, "initializers"},
        {"drop_layers", smaller, "prune"},
        {"bind", sizes, "static fixed shapes freeze dimensions"},
        {"make_dynamic", sizes, "batch shapes dimensions"},
        {"fix_cache", sizes, "static KV decoder"},
        {"add_output", ports, "embedding intermediate"},
        {"convert_port", ports, "cast dtype layout NHWC NCHW int32 uint8"},
        {"fix_input", ports, "constant"},
        {"preprocess", ports, "preprocess normalize mean image resize crop mel"},
        {"add_nms", ports, "NMS postprocess boxes"},
        {"add_pooling", ports, "sentence embedding normalize"},
        {"keep_last_logits", ports, "decoder token"},
        {"set_opset", runtime, "version upgrade downgrade"},
        {"fuse_grouped_queries", runtime, "GQA attention decoder"},
        {"expand_operator", runtime, "decompose unsupported"},
        {"inline_functions", runtime},
        {"inline_branch", runtime, "If control flow"},
        {"convert_to_float32", runtime, "fp32"},
        {"remove_quantisation", runtime, "dequantize dequantise int8 float"},
        {"extract", cut, "subgraph"},
        {"split", cut, "partition"},
        {"join", cut, "merge compose"},
        {"find_alike", layers, "pattern"},
        {"replace_matches", layers},
        {"replace", layers, "rewrite"},
        {"repeat_edit", layers, "repeat"},
    });
    return entries;
}

} // namespace fixpoint
