#include "core/ir/attribute.h"

#include <algorithm>
#include <array>

namespace fixpoint {

Type Tensor::type() const
{
    const std::vector<std::int64_t>& sizes = sparse ? sparse->dims : dims;
    return Type::tensor(dtype, Shape(sizes.begin(), sizes.end()));
}

std::string_view toString(AttributeType type)
{
    static constexpr auto names = std::to_array<std::string_view>(
        {"undefined", "float", "int", "string", "tensor", "graph", "list of floats", "list of ints",
         "list of strings", "list of tensors", "list of graphs", "sparse tensor",
         "list of sparse tensors", "type", "list of types"});
    return names.at(static_cast<std::size_t>(type));
}

bool isList(AttributeType type)
{
    using enum AttributeType;
    return (type >= Floats && type <= Graphs) || type == SparseTensors || type == TypeProtos;
}

bool holdsTensors(AttributeType type)
{
    using enum AttributeType;
    return type == Tensor || type == Tensors || type == SparseTensor || type == SparseTensors;
}

bool holdsGraphs(AttributeType type)
{
    return type == AttributeType::Graph || type == AttributeType::Graphs;
}

Attribute Attribute::of(std::string name, AttributeValue value)
{
    using enum AttributeType;
    static constexpr std::array byAlternative{Undefined, Float,  Int,       String,  Tensor,
                                              Graph,     Floats, Ints,      Strings, TypeProto,
                                              Tensors,   Graphs, TypeProtos};
    static_assert(byAlternative.size() == std::variant_size_v<AttributeValue>);
    Attribute attribute{std::move(name), byAlternative.at(value.index()), std::move(value)};
    if (!attribute.tensors().empty() && attribute.tensors()[0]->sparse)
        attribute.type = attribute.tensor() ? SparseTensor : SparseTensors;
    return attribute;
}

const Tensor* Attribute::tensor() const
{
    const auto* shared = get<Shared<Tensor>>();
    return shared ? &**shared : nullptr;
}

GraphId Attribute::graph() const
{
    const auto* graph = get<GraphId>();
    return graph ? *graph : GraphId{};
}

const Attribute* findAttribute(std::span<const Attribute> attributes, std::string_view name)
{
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    return found == attributes.end() ? nullptr : &*found;
}

bool hasBodies(std::span<const Attribute> attributes)
{
    return std::ranges::any_of(attributes,
                               [](const Attribute& each) { return !each.graphs().empty(); });
}

bool hasReferences(std::span<const Attribute> attributes)
{
    return std::ranges::any_of(attributes,
                               [](const Attribute& each) { return !each.reference.empty(); });
}

} // namespace fixpoint
