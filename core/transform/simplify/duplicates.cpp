#include "core/io/attribute_codec.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/simplify/patterns.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

std::optional<std::string> keyOf(const Tensor& tensor)
{
    if (tensor.sparse || rawSize(tensor).value_or(UINT64_MAX) > largestSmallConstant)
        return std::nullopt;
    const auto data = rawData(tensor);
    return data ? std::optional(fmt::format("{}{}{}", tensor.dtype, tensor.dims, *data))
                : std::nullopt;
}

/// Equal for nodes of one graph that compute the same.
std::optional<std::string> keyOf(const Node& node)
{
    std::string key = fmt::format("{}\n{}\n{}\n", node.graph.index, node.opType, node.domain);
    for (const ValueId input : node.inputs)
        key += fmt::format("{} ", input.index);
    for (const ValueId output : node.outputs)
        key += output ? '+' : '-';
    for (const Attribute& attribute : node.attributes) {
        WireWriter fields;
        writePlainFields(fields, attribute);
        key += fields.toString();
        for (const Shared<Tensor>& tensor : attribute.tensors()) {
            const auto data = keyOf(*tensor);
            if (!data)
                return std::nullopt;
            key += *data;
        }
    }
    return key;
}

class ConstantMerger {
public:
    bool operator()(Rewriter& rewriter, NodeId id)
    {
        bool merged = false;
        for (const ValueId input : std::vector(rewriter.node(id).inputs)) {
            if (!input || rewriter.producer(input) || !seen_.insert(input).second)
                continue;
            const auto key = rewriter.constant(input).and_then(
                [](const Tensor& tensor) { return keyOf(tensor); });
            if (!key)
                continue;
            const GraphId graph = rewriter.model().values[input].graph;
            const ValueId first = firsts_[graph].try_emplace(*key, input).first->second;
            rewriter.replaceUses(input, first);
            merged = merged || first != input;
        }
        return merged;
    }

private:
    std::unordered_set<ValueId> seen_;
    std::map<GraphId, TextMap<ValueId>> firsts_;
};

class NodeMerger {
public:
    bool operator()(Rewriter& rewriter, NodeId id)
    {
        const Node node = rewriter.node(id);
        const bool mayMerge = rewriter.op(id) && rewriter.traits(id).purity <= Purity::Kept &&
                              !hasBodies(node.attributes);
        const auto key = mayMerge ? keyOf(node) : std::nullopt;
        if (!key)
            return false;
        NodeId& first = firsts_.try_emplace(*key, id).first->second;
        if (first != id && (!rewriter.contains(first) || keyOf(rewriter.node(first)) != key))
            first = id;
        const auto isOutput = [&](ValueId value) { return value && rewriter.isOutput(value); };
        if (first == id || std::ranges::any_of(node.outputs, isOutput))
            return false;
        rewriter.remove(id);
        for (std::size_t output = 0; output < node.outputs.size(); ++output) {
            if (node.outputs[output])
                rewriter.replaceUses(node.outputs[output], rewriter.node(first).outputs[output]);
        }
        return true;
    }

private:
    TextMap<NodeId> firsts_;
};

} // namespace

Pattern mergeEqualConstants()
{
    return {"merge constants", "shares a constant with an earlier node", ConstantMerger()};
}

Pattern mergeEqualNodes()
{
    return {"merge duplicates", "repeats an earlier node, and is removed", NodeMerger()};
}

} // namespace fixpoint
