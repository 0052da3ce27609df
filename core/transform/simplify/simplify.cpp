#include "core/edit/changes.h"
#include "core/edit/cutting.h"
#include "core/edit/declare.h"
#include "core/io/attribute_codec.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/simplify/folding.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

constexpr int mostRounds = 32;
constexpr std::uint64_t largestMergedConstant = 1024;

bool allElementsAre(const Type& type, std::int64_t number)
{
    return type.contents && std::ranges::all_of(*type.contents, [&](const Element& element) {
               return element.isNumber() &&
                      (element.real ? *element.real == static_cast<double>(number)
                                    : element.value == number);
           });
}

/// Whether the node's first output is its first input.
bool isNoOp(const TypedGraph& types, const Node& node)
{
    if (!canonicalDomain(node.domain).empty() || !node.input(0) || !node.output(0))
        return false;
    if (node.is("Identity") || ((node.is("Concat") || node.is("Sum")) && node.inputs.size() == 1))
        return true;
    const Type input = commonType(types, node.input(0));
    const Type output = commonType(types, node.output(0));
    if (node.is("Cast") || node.is("CastLike"))
        return input.dtype != DType::Unknown && input.dtype == output.dtype;
    if (!input.isComplete() || input.dtype != output.dtype || input.shape != output.shape)
        return false;
    const auto isAll = [&](std::size_t index, std::int64_t number) {
        return allElementsAre(commonType(types, node.input(index)), number);
    };
    if (node.is("Transpose")) {
        const Attribute* perm = node.attribute("perm");
        const auto* axes = perm ? perm->get<std::vector<std::int64_t>>() : nullptr;
        return axes ? std::ranges::is_sorted(*axes) : input.rank() < 2;
    }
    if (node.is("Dropout"))
        return !node.output(1) && (!node.input(2) || isAll(2, 0)) &&
               defaultOpset(types.model(), node.graph) >= 7;
    // Adding 0.0 would turn -0.0 into 0.0.
    return node.is("Reshape") || node.is("Expand") || node.is("Flatten") || node.is("Squeeze") ||
           node.is("Tile") || (node.is("Slice") && (!node.input(4) || isAll(4, 1))) ||
           (node.is("Pad") && isAll(1, 0)) || ((node.is("Mul") || node.is("Div")) && isAll(1, 1)) ||
           (node.is("Sub") && isAll(1, 0)) ||
           (node.is("Add") && isInteger(input.dtype) && isAll(1, 0));
}

void removeNoOps(Draft& draft, const TypedGraph& types)
{
    const ModelIndex& index = draft.before();
    for (const GraphId graph : index.graphs()) {
        for (const NodeId id : index.graph(graph).order) {
            const Node& node = index.model().nodes[id];
            if (!isNoOp(types, node))
                continue;
            // An output keeps its name, which only a node of its own graph can take over.
            const ValueId source = draft.resolved(node.input(0));
            const Definition& from = index.definition(source);
            if (index.definition(node.output(0)).isOutput &&
                (!from.producer || from.isOutput || index.model().values[source].graph != graph))
                continue;
            draft.removeNode(id);
            draft.bypass(node.output(0), source);
        }
    }
}

std::optional<std::string> keyOf(const Tensor& tensor)
{
    if (tensor.sparse || rawSize(tensor).value_or(UINT64_MAX) > largestMergedConstant)
        return std::nullopt;
    const auto data = rawData(tensor);
    return data ? std::optional(fmt::format("{}{}{}", tensor.dtype, tensor.dims, *data))
                : std::nullopt;
}

/// Equal for nodes of one graph that compute the same.
std::optional<std::string> keyOf(const Draft& draft, const Node& node)
{
    std::string key = fmt::format("{}\n{}\n", node.opType, node.domain);
    for (const ValueId input : node.inputs)
        key += fmt::format("{} ", draft.resolved(input).index);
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

void mergeDuplicates(Draft& draft)
{
    const ModelIndex& index = draft.before();
    const Model& model = index.model();
    const auto isOutput = [&](ValueId value) { return value && index.definition(value).isOutput; };
    for (const GraphId graph : index.graphs()) {
        TextMap<ValueId> constants;
        for (const auto& [value, tensor] : *model.graphs[graph].initializers) {
            if (const auto key = keyOf(*tensor); key && index.isStoredConstant(value))
                draft.redirect(value, constants.try_emplace(*key, value).first->second);
        }
        TextMap<NodeId> nodes;
        for (const NodeId id : index.graph(graph).order) {
            const Node& node = model.nodes[id];
            // Each consumer of a quantised value needs its own DequantizeLinear to be fused with.
            const auto key = isPure(model, node) && node.opType != "DequantizeLinear"
                                 ? keyOf(draft, node)
                                 : std::nullopt;
            const NodeId first = key ? nodes.try_emplace(*key, id).first->second : id;
            if (first == id || std::ranges::any_of(node.outputs, isOutput))
                continue;
            draft.removeNode(id);
            for (const auto [own, kept] :
                 std::views::zip(node.outputs, model.nodes[first].outputs)) {
                if (own)
                    draft.redirect(own, kept);
            }
        }
    }
}

/// Only the outermost, since inlining copies what lies inside.
void inlineDecidedBranches(Draft& draft, const TypedGraph& types)
{
    const ModelIndex& index = draft.before();
    std::set<GraphId> gone;
    for (const GraphId graph : index.graphs()) {
        if (gone.contains(graph) || gone.contains(index.model().graphs[graph].parent)) {
            gone.insert(graph);
            continue;
        }
        for (const NodeId id : index.graph(graph).order) {
            const Node& node = index.model().nodes[id];
            if (!node.is("If") || node.bodies().size() != 2)
                continue;
            const Type condition = commonType(types, node.input(0));
            if (allElementsAre(condition, 0) == allElementsAre(condition, 1))
                continue;
            change(draft, InlineBranch{id, allElementsAre(condition, 1)});
            gone.insert_range(node.bodies());
        }
    }
}

std::size_t nodeCount(const Model& model)
{
    const ModelIndex index(model);
    std::size_t count = 0;
    for (const GraphId graph : index.graphs())
        count += index.graph(graph).order.size();
    return count;
}

} // namespace

void change(Draft& draft, const Simplify& /*edit*/)
{
    Edited state{draft.model()};
    const auto withTypes = [&](auto pass) {
        runPass(state, draft.stop(), [&](Draft& inner) { pass(inner, typesOf(inner.before())); });
    };
    std::size_t count = nodeCount(state.model);
    const auto shrank = [&] {
        const std::size_t before = std::exchange(count, nodeCount(state.model));
        return count < before;
    };
    for (int round = 0; round < mostRounds; ++round) {
        withTypes(inlineDecidedBranches);
        withTypes(foldKnownContents);
        withTypes(removeNoOps);
        runPass(state, draft.stop(), mergeDuplicates);
        runPass(state, draft.stop(), removeDeadParts);
        if (shrank())
            continue;
        withTypes(evaluateConstants);
        runPass(state, draft.stop(), removeDeadParts);
        if (!shrank())
            break;
    }
    draft.replaceWith(std::move(state));
}

} // namespace fixpoint
