#include "core/transform/restore_weight.h"

#include "core/edit/changes.h"
#include "core/io/output_guard.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <absl/crc/crc32c.h>

namespace fixpoint {
namespace {

std::string checksumOf(const Tensor& tensor)
{
    return fmt::format("{:08x}",
                       static_cast<std::uint32_t>(absl::ComputeCrc32c(orRefuse(rawData(tensor)))));
}

/// The stored tensor behind an input's Quantize and Dequantize nodes.
Tensor quantisedWeightOf(const ModelIndex& index, NodeId node, std::size_t input)
{
    constexpr int longestChain = 4;
    ValueId value = index.model().nodes[node].input(input);
    for (int step = 0; value && step < longestChain; ++step) {
        if (const std::optional<Tensor> tensor = storedTensor(index, value))
            return *tensor;
        const NodeId producer = index.definition(value).producer;
        value = producer ? index.model().nodes[producer].input(0) : ValueId{};
    }
    refuse("Input {} of {} is no quantised weight", input, describeNode(index.model(), node));
}

} // namespace

FIXPOINT_TRANSFORM(RestoreWeight)

RestoreWeight RestoreWeight::of(const ModelIndex& quantised, NodeId node, std::size_t input,
                                const ModelIndex& floats, ValueId weight)
{
    return {.node = node,
            .input = static_cast<std::int64_t>(input),
            .file = floats.model().header->source.file,
            .weight = floats.model().values[weight].name,
            .quantisedChecksum = checksumOf(quantisedWeightOf(quantised, node, input)),
            .floatChecksum = checksumOf(storedTensor(floats, weight).value())};
}

std::vector<Parameter> RestoreWeight::parameters()
{
    using enum Parameter::Need;
    return {{"node", "The node", &node},
            {"input", "Its input, from 0", &input},
            {"file", "The float model's file", &file},
            {"weight", "The weight's name there", &weight},
            {"quantised_checksum", "Of the weight that it replaced", &quantisedChecksum, Optional},
            {"float_checksum", "Of the weight that it put in", &floatChecksum, Optional}};
}

std::string RestoreWeight::describe(const Model& before) const
{
    return fmt::format("Give {} its float weight", describeNode(before, node));
}

void RestoreWeight::apply(Draft& draft) const
{
    draft.promise() = {.changesNumbers = true};
    const auto port = static_cast<std::size_t>(input);
    const Tensor quantised = quantisedWeightOf(draft.before(), node, port);
    const ModelIndex floats(orRefuse(loadSecondModel(draft.model(), file)));
    const ValueId value = floats.findValue(weight);
    const std::optional<Tensor> restored = value ? storedTensor(floats, value) : std::nullopt;
    if (!restored || elementCount(*restored) != elementCount(quantised))
        refuse("{} has no weight {} of the size of the quantised one", inQuotes(file),
               inQuotes(weight));
    const bool hasChecksums = !quantisedChecksum.empty() && !floatChecksum.empty();
    if (hasChecksums &&
        (checksumOf(quantised) == quantisedChecksum) != (checksumOf(*restored) == floatChecksum))
        refuse(
            "Of this model's weight and {} in {}, only one has changed since the edit was "
            "made. Name the float model of this export as \"file\", or else remove the checksums",
            inQuotes(weight), inQuotes(file));
    change(draft, ConnectConstant{node, port, *restored});
}

} // namespace fixpoint
