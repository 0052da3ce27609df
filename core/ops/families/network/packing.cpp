#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace fixpoint {
namespace {

struct BlockFormat {
    std::string_view name;
    std::int64_t elements;
    std::int64_t bytes;
};

constexpr auto blockFormats = std::to_array<BlockFormat>({
    {"gguf:q1_0", 128, 18},  {"gguf:q2_0", 64, 18},     {"gguf:q4_0", 32, 18},
    {"gguf:q4_1", 32, 20},   {"gguf:q5_0", 32, 22},     {"gguf:q5_1", 32, 24},
    {"gguf:q8_0", 32, 34},   {"gguf:q8_1", 32, 36},     {"gguf:q2_k", 256, 84},
    {"gguf:q3_k", 256, 110}, {"gguf:q4_k", 256, 144},   {"gguf:q5_k", 256, 176},
    {"gguf:q6_k", 256, 210}, {"gguf:q8_k", 256, 292},   {"gguf:iq1_s", 256, 50},
    {"gguf:iq1_m", 256, 56}, {"gguf:iq2_xxs", 256, 66}, {"gguf:iq2_xs", 256, 74},
    {"gguf:iq2_s", 256, 82}, {"gguf:iq3_xxs", 256, 98}, {"gguf:iq3_s", 256, 110},
    {"gguf:iq4_nl", 32, 18}, {"gguf:iq4_xs", 256, 136}, {"gguf:tq1_0", 256, 54},
    {"gguf:tq2_0", 256, 66}, {"gguf:mxfp4", 32, 17},    {"gguf:nvfp4", 64, 36},
});

void dequantizePacked(RuleContext& node)
{
    const Shape shape(std::from_range, node.intsAttribute("shape", {.min = 0}).value());
    node.setOutput(0, node.dtypeAttribute("output_dtype"), shape);
    if (shape.empty())
        node.stop({Fault::Subject::Signature, "shape is empty, but must have an entry"});
    const auto* format =
        std::ranges::find(blockFormats, node.stringAttribute("format"), &BlockFormat::name);
    if (format != blockFormats.end() &&
        node.require(divisible(shape.back(), format->elements), "the last entry of shape",
                     "the elements of a block"))
        requireShape(node, 0,
                     {{product(shape) / format->elements * format->bytes, "the blocks' bytes"}});
}

/// The bits that `count` codes take: each has its own, or a group is one number of some radix.
Dim bitsOfCodes(RuleContext& node, Dim count)
{
    if (node.hasAttribute("bits") &&
        (node.hasAttribute("radix") || node.hasAttribute("group_size")))
        node.stop({Fault::Subject::Signature, "it must have either bits, or radix and group_size"});
    if (!node.hasAttribute("radix"))
        return count * node.intAttribute("bits", {1, 8});
    const std::int64_t radix = node.intAttribute("radix", {2, 256});
    const std::int64_t group = node.intAttribute("group_size", {.min = 1});
    std::int64_t combinations = 1;
    for (std::int64_t digit = 0; digit < group; ++digit) {
        if (__builtin_mul_overflow(combinations, radix, &combinations))
            node.stop({Fault::Subject::Signature, "a group of codes does not fit into 63 bits"});
    }
    return ceilDiv(count, group) * std::bit_width(static_cast<std::uint64_t>(combinations - 1));
}

void packCodes(RuleContext& node)
{
    const DType word = node.dtypeAttribute("output_type", DType::UInt8);
    std::optional<Shape> shape = node.shape(0, 1);
    if (shape) {
        Dim& size = (*shape)[node.axis(node.intAttribute("axis"), shape->size())];
        size = ceilDiv(bitsOfCodes(node, size), bitWidth(word));
    }
    node.setOutput(0, word, std::move(shape));
}

void unpackCodes(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0, 1);
    if (!shape)
        return;
    const std::size_t axis = node.axis(node.intAttribute("axis"), shape->size());
    const Dim count = node.single(1).value;
    const Dim words = std::exchange((*shape)[axis], count);
    node.setShape(0, std::move(shape));
    if (const int wordBits = bitWidth(node.input(0).dtype); wordBits > 0)
        node.require(equal(words, ceilDiv(bitsOfCodes(node, count), wordBits)),
                     node.axisName(0, axis), "the words that the codes take");
}

} // namespace

Family packingFamily()
{
    const Choice formats{
        "format", {std::from_range, blockFormats | std::views::transform(&BlockFormat::name)}};
    return {"Packed codes",
            Purpose::Data,
            "",
            {
                {"DequantizePacked", dequantizePacked, {}, {formats}},
                {"Pack", packCodes},
                {"Unpack", unpackCodes},
            },
            {.purity = Purity::Kept}};
}

} // namespace fixpoint
