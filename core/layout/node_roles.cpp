#include "core/layout/node_roles.h"

#include "core/infer/types/callee.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

/// The lower, the more a node tells about the block that it is in.
int tellingRank(const Node& node)
{
    // Other, Layer, Activation, Normalization, Pooling, Math, Shape, Data, Control
    static constexpr std::array ranks{1, 1, 3, 3, 2, 4, 6, 5, 0};
    return requantizes(node) ? 7 : ranks.at(static_cast<std::size_t>(purposeOf(node)));
}

const Tensor* tensorBehind(const ModelIndex& index, ValueId value)
{
    const NodeId producer = index.definition(value).producer;
    if (!producer)
        return index.initializerOf(value);
    const std::vector<Attribute>& attributes = index.model().nodes[producer].attributes;
    return index.ports().traits(producer).isConstant && !attributes.empty() ? attributes[0].tensor()
                                                                            : nullptr;
}

} // namespace

Purpose purposeOf(const Node& node)
{
    return builtInOperators().purposeOf(canonicalDomain(node.domain), node.opType);
}

std::string contentsOf(const Model& model, std::span<const NodeId> nodes)
{
    constexpr std::size_t longest = 24;
    struct Tally {
        std::string_view opType;
        int rank = 0;
        int count = 0;
    };
    std::vector<Tally> tallies;
    TextMap<std::size_t> positions;
    for (const NodeId id : nodes) {
        const Node& node = model.nodes[id];
        const auto [position, isNew] = positions.try_emplace(node.opType, tallies.size());
        if (isNew)
            tallies.push_back({node.opType, tellingRank(node)});
        ++tallies[position->second].count;
    }
    std::ranges::stable_sort(
        tallies, {}, [](const Tally& tally) { return std::pair(tally.rank, -tally.count); });
    std::string text;
    for (const auto& [opType, rank, count] : tallies | std::views::take(2)) {
        const std::string part =
            printable(elided(opType, longest)) + (count > 1 ? fmt::format(" ×{}", count) : "");
        if (text.empty())
            text = part;
        else if (text.size() + part.size() <= longest && rank <= std::max(4, tallies[0].rank))
            text += ", " + part;
    }
    return text;
}

std::uint64_t parametersOf(const ModelIndex& index, ValueId value)
{
    const Tensor* tensor = tensorBehind(index, value);
    const std::uint64_t count =
        tensor && tensor->dtype != DType::Int64 ? elementCount(*tensor).value_or(0) : 0;
    if (count <= 1 || index.uses(value).empty())
        return count <= 1 ? 0 : count;
    const Attribute* width = index.model().nodes[index.uses(value)[0].node].attribute("bits");
    const std::int64_t bits = width && width->get<std::int64_t>() ? *width->get<std::int64_t>() : 0;
    return tensor->dtype == DType::UInt8 && bits > 0 && bits < 8
               ? count * 8 / static_cast<std::uint64_t>(bits)
               : count;
}

ModelCounts countsOf(const ModelIndex& index)
{
    ModelCounts counts;
    for (const GraphId graph : index.graphs()) {
        counts.nodes += index.graph(graph).order.size();
        for (const ValueId value : index.graph(graph).values)
            counts.parameters += parametersOf(index, value);
    }
    return counts;
}

} // namespace fixpoint
