#include "core/ops/families/container/ml_table.h"

namespace fixpoint {
namespace {

DType dtypeOfList(AttributeType type)
{
    if (type == AttributeType::Strings)
        return DType::String;
    return type == AttributeType::Ints ? DType::Int64 : DType::Float32;
}

} // namespace

FeatureTable featureTable(RuleContext& node, std::size_t input)
{
    const std::optional<Shape>& shape = node.shape(input);
    if (!shape)
        return {};
    if (shape->size() < 2)
        return {1, product(*shape)};
    return {shape->front(), product(std::span(*shape).subspan(1))};
}

TypedList typedList(RuleContext& node, std::initializer_list<std::string_view> attributes)
{
    std::optional<TypedList> found;
    for (const std::string_view name : attributes) {
        const Attribute* attribute = node.attribute(name);
        if (!attribute || (found && found->length != 0))
            continue;
        if (const Tensor* tensor = attribute->tensor())
            found = {name, tensor->dtype, tensor->type().elementCount()};
        else
            found = {name, dtypeOfList(attribute->type),
                     static_cast<std::int64_t>(node.listLength(name))};
    }
    if (!found)
        node.stop({Fault::Subject::Signature,
                   fmt::format("it needs one of the attributes {}", fmt::join(attributes, ", "))});
    return *found;
}

} // namespace fixpoint
