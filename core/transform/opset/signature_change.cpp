#include "core/transform/opset/signature_change.h"

#include "core/edit/moved_attributes.h"
#include "core/infer/types/rerun.h"
#include "core/ir/attribute_text.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>

namespace fixpoint {
namespace {

bool isDefault(const Attribute& attribute, const Signature& signature)
{
    const AttributeSpec* spec = signature.attribute(attribute.name);
    return attribute.reference.empty() && spec && spec->fallback &&
           sameValue(*spec->fallback, attribute);
}

void writeOutChangedDefaults(LooseNode& node, const Signature& from, const Signature& to)
{
    for (const AttributeSpec& spec : from.attributes) {
        if (spec.fallback && !findAttribute(node.attributes, spec.name) &&
            to.attribute(spec.name) && !isDefault(*spec.fallback, to))
            node.attributes.push_back(Attribute::of(spec.name, spec.fallback->value));
    }
}

void moveToInput(StepHost& host, LooseNode& node, const Attribute& attribute, const Operator& to,
                 std::size_t input)
{
    const std::vector<Formal>& formals = to.signature->inputs;
    const bool hasTypeOfData = formals[input].typeVariable == formals[0].typeVariable;
    const DType dataType =
        hasTypeOfData && !node.inputs.empty() ? host.elementType(node.inputs[0]) : DType::Unknown;
    std::optional<Tensor> tensor = attributeAsInput(attribute, to, input, dataType);
    if (!tensor)
        refuse("its attribute {} cannot become an input", inQuotes(attribute.name));
    node.inputs.resize(std::max(node.inputs.size(), input + 1));
    node.inputs[input] = host.constant(std::move(*tensor));
}

void adaptAttributes(StepHost& host, LooseNode& node, const Signature& from, const Operator& to)
{
    for (Attribute& attribute : std::exchange(node.attributes, {})) {
        // The first opset had this hint for the memory planner on many operators.
        if (attribute.name == "consumed_inputs")
            continue;
        // One that was never right stays, as it may be right in the opset that the user chose.
        if (to.signature->attribute(attribute.name) || !from.attribute(attribute.name))
            node.attributes.push_back(std::move(attribute));
        else if (const auto input = inputForAttribute(*to.signature, attribute.name))
            moveToInput(host, node, attribute, to, *input);
        else if (!isDefault(attribute, from))
            refuse("it has no attribute {} in opset {}", inQuotes(attribute.name), to.opset);
    }
}

void moveToAttribute(const StepHost& host, LooseNode& node, ValueId input, const Formal& formal,
                     const Operator& to)
{
    const AttributeSpec* spec = attributeForInput(*to.signature, formal);
    if (!spec)
        refuse("it has no input {} in opset {}", inQuotes(formal.name), to.opset);
    const std::optional<Tensor> tensor = host.known(input);
    if (!tensor)
        refuse("its input {} would have to become an attribute, but is no constant",
               inQuotes(formal.name));
    if (elementCount(*tensor) == 0 && !spec->required)
        return;
    std::optional<Attribute> attribute = inputAsAttribute(*tensor, *spec);
    if (!attribute)
        refuse("its input {} would have to become an attribute, which cannot hold its value",
               inQuotes(formal.name));
    node.attributes.push_back(std::move(*attribute));
}

void adaptInputs(const StepHost& host, LooseNode& node, const Signature& from, const Operator& to)
{
    const std::size_t most = greatestCount(to.signature->inputs).value_or(SIZE_MAX);
    if (node.inputs.size() <= most || node.inputs.size() > from.inputs.size())
        return;
    for (std::size_t index = most; index < node.inputs.size(); ++index) {
        if (node.inputs[index])
            moveToAttribute(host, node, node.inputs[index], from.inputs[index], to);
    }
    node.inputs.resize(most);
}

bool offers(const Operator& op, const Choice& wanted, std::string_view option)
{
    return op.processor && std::ranges::any_of(op.processor->choices, [&](const Choice& choice) {
               return choice.attribute == wanted.attribute &&
                      std::ranges::contains(choice.options, option);
           });
}

/// Inference lets some values of other opsets pass, but nothing should be written with them.
void checkChoices(const LooseNode& node, const Operator& from, const Operator& to)
{
    if (!to.processor)
        return;
    for (const Choice& choice : to.processor->choices) {
        const Attribute* attribute = findAttribute(node.attributes, choice.attribute);
        const std::string* chosen = attribute ? attribute->get<std::string>() : nullptr;
        if (attribute && !attribute->reference.empty() &&
            !std::ranges::all_of(choice.tolerated, [&](std::string_view gone) {
                return !offers(from, choice, gone);
            }))
            refuse("its {}, which the function's caller gives, has fewer choices in opset {}",
                   choice.attribute, to.opset);
        if (chosen && offers(from, choice, *chosen) && !offers(to, choice, *chosen))
            refuse("its {} cannot be {} in opset {}", choice.attribute, inQuotes(*chosen),
                   to.opset);
    }
}

void checkTypes(const StepHost& host, std::span<const ValueId> values,
                std::span<const Formal> formals)
{
    for (std::size_t index = 0; index < values.size(); ++index) {
        const Formal* formal = formalAt(formals, index);
        const Type& type = host.type(values[index]);
        const auto fits = [&](const Type& allowed) { return couldBeSameType(allowed, type); };
        if (formal && !formal->allowed.empty() && std::ranges::none_of(formal->allowed, fits))
            refuse("its {} cannot be {}", inQuotes(formal->name), toString(type));
    }
}

} // namespace

void adaptToSignature(StepHost& host, LooseNode& node, const Operator& from, const Operator& to)
{
    writeOutChangedDefaults(node, *from.signature, *to.signature);
    adaptAttributes(host, node, *from.signature, to);
    adaptInputs(host, node, *from.signature, to);
    checkChoices(node, from, to);
    const std::size_t mostOutputs = greatestCount(to.signature->outputs).value_or(SIZE_MAX);
    while (node.outputs.size() > mostOutputs && !node.outputs.back())
        node.outputs.pop_back();
}

std::optional<Outcome> outcomeOf(const StepHost& host, const LooseNode& node, const Operator& op)
{
    if (hasBodies(node.attributes) || hasReferences(node.attributes))
        return std::nullopt;
    std::vector<const Type*> inputs;
    for (const ValueId input : node.inputs)
        inputs.push_back(input ? &host.type(input) : nullptr);
    // Sizes that depend on data are named after the node, and must differ between nodes.
    const ValueId first = node.outputs.empty() ? ValueId{} : node.outputs[0];
    return rerun(op,
                 {.name = fmt::format("{}#{}", node.opType, first.index),
                  .outputs = node.outputs,
                  .attributes = node.attributes},
                 inputs);
}

void checkAgainst(const StepHost& host, const LooseNode& node, const Operator& op)
{
    if (op.signature->deprecated)
        refuse("the operator is deprecated there");
    if (const std::optional<Outcome> outcome = outcomeOf(host, node, op)) {
        if (outcome->fault)
            refuse("{}", outcome->fault->message);
        return;
    }
    checkTypes(host, node.inputs, op.signature->inputs);
    checkTypes(host, node.outputs, op.signature->outputs);
}

} // namespace fixpoint
