#include "core/ops/families/container/container.h"
#include "core/ops/rule_context.h"

namespace fixpoint {
namespace {

/// The names in a declared type are not the model's input sizes.
Type withoutNames(const Type& type)
{
    return mapDims(type, [](Dim dim) { return dim.number() >= 0 ? dim : Dim::unknown(); });
}

void wrap(RuleContext& node)
{
    const Attribute* attribute = node.attribute("type");
    const auto* declared = attribute ? attribute->get<Shared<Type>>() : nullptr;
    if (node.hasInput(0))
        node.setOutput(0, Type::optional(node.input(0), 1));
    else if (declared)
        node.setOutput(0, Type::optional(withoutNames(**declared), 0));
    else
        node.stop({Fault::Subject::Signature, "it needs an input or the attribute type"});
}

/// From opset 18 on, a plain value stands for an optional that holds it.
Dim presence(const RuleContext& node)
{
    const Type& input = node.input(0);
    if (!node.hasInput(0))
        return 0;
    if (input.category == Type::Category::Unknown)
        return Dim::unknown();
    return input.category == Type::Category::Optional ? input.length : Dim(1);
}

void hasElement(RuleContext& node)
{
    node.setOutput(0, Type::scalar(DType::Bool, Element::ofInteger(presence(node))));
}

void getElement(RuleContext& node)
{
    const Type& input = node.input(0);
    node.setOutput(0, input.category == Type::Category::Optional ? input.heldType() : input);
    if (presence(node) == 0)
        node.fail("the optional is always empty");
}

} // namespace

Family optionalFamily()
{
    return {"Optionals",
            Purpose::Data,
            "",
            {
                {"Optional", wrap},
                {"OptionalGetElement", getElement},
                {"OptionalHasElement", hasElement},
            }};
}

} // namespace fixpoint
