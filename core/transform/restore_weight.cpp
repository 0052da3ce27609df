#include "core/transform/restore_weight.h"

#include "core/edit/draft.h"
#include "core/edit/wiring_edits.h"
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

FIXPOINT_EDIT(RestoreWeight)

RestoreWeight RestoreWeight::of(const ModelIndex& quantised, NodeId node, std::size_t input,
                                const ModelIndex& floats, ValueId weight)
{
    return {.node = node,
            .input = input,
            .file = floats.model().header->source.file,
            .weight = floats.model().values[weight].name,
            .quantisedChecksum = checksumOf(quantisedWeightOf(quantised, node, input)),
            .floatChecksum = checksumOf(storedTensor(floats, weight).value())};
}

Parameters RestoreWeight::parameters()
{
    return {needs("node", &node, "The node"),
            needs("input", &input, "Its input, from 0"),
            needs("file", &file, "The float model"),
            needs("weight", &weight, "The weight's name there"),
            takes("quantised_checksum", &quantisedChecksum, "Of the weight that it replaced"),
            takes("float_checksum", &floatChecksum, "Of the weight that it put in")};
}

void RestoreWeight::apply(Draft& draft) const
{
    draft.promise() = {.changesNumbers = true};
    const Tensor quantised = quantisedWeightOf(draft.before(), node, input);
    const ModelIndex floats(orRefuse(loadSecondModel(draft.model(), file)));
    const ValueId value = floats.findValue(weight);
    const std::optional<Tensor> restored = value ? storedTensor(floats, value) : std::nullopt;
    if (!restored || elementCount(*restored) != elementCount(quantised))
        refuse("{} has no weight {} of the size of the quantised one", inQuotes(file.string()),
               inQuotes(weight));
    const bool hasChecksums = !quantisedChecksum.empty() && !floatChecksum.empty();
    if (hasChecksums &&
        (checksumOf(quantised) == quantisedChecksum) != (checksumOf(*restored) == floatChecksum))
        refuse(
            "Of this model's weight and {} in {}, only one has changed since the edit was "
            "made. Name the float model of this export as \"file\", or else remove the checksums",
            inQuotes(weight), inQuotes(file.string()));
    ConnectConstant{node, input, *restored}.apply(draft);
}

} // namespace fixpoint
