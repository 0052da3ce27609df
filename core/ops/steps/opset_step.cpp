#include "core/ops/steps/opset_step.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace fixpoint {

OpsetStep::OpsetStep(StepHost& host, LooseNode& node, const Signature& signature, int next)
    : host_(host), node_(node), signature_(signature), opset_(node.opset), next_(next)
{
}

ValueId OpsetStep::input(std::size_t index) const
{
    return index < node_.inputs.size() ? node_.inputs[index] : ValueId{};
}

ValueId OpsetStep::output(std::size_t index) const
{
    return index < node_.outputs.size() ? node_.outputs[index] : ValueId{};
}

const Shape& OpsetStep::shape(ValueId value) const
{
    const std::optional<Shape>& found = type(value).shape;
    if (!found)
        refuse("its other form depends on a rank that is unknown");
    return *found;
}

Dim OpsetStep::size(ValueId value, std::int64_t axis) const
{
    const std::optional<Shape>& found = type(value).shape;
    return found ? (*found)[axisFromFront(axis, std::ssize(*found))] : Dim::unknown();
}

std::optional<OpsetStep::Integers> OpsetStep::knownIntegers(std::size_t index) const
{
    const std::optional<Tensor> tensor = known(input(index));
    return tensor ? std::optional(orRefuse(integersOf(*tensor))) : std::nullopt;
}

std::optional<std::vector<double>> OpsetStep::knownReals(std::size_t index) const
{
    const std::optional<Tensor> tensor = known(input(index));
    return tensor ? std::optional(orRefuse(realsOf(*tensor))) : std::nullopt;
}

OpsetStep::Integers OpsetStep::constantIntegers(std::size_t index) const
{
    std::optional<Integers> found = knownIntegers(index);
    if (!found)
        refuse("its input {} would have to be a constant",
               inQuotes(formalAt(signature_.inputs, index)->name));
    return std::move(*found);
}

const Attribute* OpsetStep::attribute(std::string_view name) const
{
    const Attribute* found = signature_.attributeOrDefault(node_.attributes, name);
    if (found && !found->reference.empty())
        refuse("its other form depends on {}, which the function's caller gives", inQuotes(name));
    return found;
}

void OpsetStep::set(std::string name, AttributeValue value)
{
    const auto old = std::ranges::find(node_.attributes, name, &Attribute::name);
    Attribute changed = Attribute::of(std::move(name), std::move(value));
    if (old == node_.attributes.end())
        node_.attributes.push_back(std::move(changed));
    else
        *old = std::move(changed);
}

void OpsetStep::remove(std::string_view name)
{
    std::erase_if(node_.attributes, [&](const Attribute& each) { return each.name == name; });
}

void OpsetStep::setInput(std::size_t index, ValueId value)
{
    node_.inputs.resize(std::max(node_.inputs.size(), index + 1));
    node_.inputs[index] = value;
    while (!node_.inputs.empty() && !node_.inputs.back())
        node_.inputs.pop_back();
}

void OpsetStep::keepOutputs(std::size_t count)
{
    for (; node_.outputs.size() > count; node_.outputs.pop_back()) {
        if (host_.isNeeded(node_.outputs.back()))
            refuse("it has no output {} there", node_.outputs.size() - 1);
    }
}

void OpsetStep::become(std::string opType, int version)
{
    node_.opType = std::move(opType);
    node_.opset = version;
    hasBecomeAnother_ = true;
}

ValueId OpsetStep::add(std::string opType, std::vector<ValueId> inputs,
                       const Attributes& attributes)
{
    LooseNode added{.opType = std::move(opType), .inputs = std::move(inputs)};
    for (const auto& [name, value] : attributes)
        added.attributes.push_back(Attribute::of(name, value));
    return host_.add(std::move(added), 1)[0];
}

std::vector<ValueId> OpsetStep::addCopy(std::vector<ValueId> inputs)
{
    LooseNode copy = node_;
    copy.inputs = std::move(inputs);
    return host_.add(std::move(copy), std::max<std::size_t>(node_.outputs.size(), 1));
}

ValueId OpsetStep::list(const Integers& integers)
{
    return constant(tensorOfIntegers(DType::Int64, {std::ssize(integers)}, integers));
}

ValueId OpsetStep::scalar(double number, DType dtype)
{
    if (isFloat(dtype))
        return constant(tensorOfReals(dtype, {}, std::array{number}));
    if (!isInteger(dtype) && dtype != DType::Bool)
        refuse("its other form does not serve for {}", dtype);
    return constant(tensorOfIntegers(dtype, {}, std::array{static_cast<std::int64_t>(number)}));
}

ValueId OpsetStep::cast(ValueId value, DType dtype)
{
    if (type(value).dtype == dtype)
        return value;
    return add("Cast", {value}, {{"to", static_cast<std::int64_t>(dtype)}});
}

ValueId OpsetStep::measure(ValueId value, std::int64_t axis)
{
    return add("Shape", {value}, {{"start", axis}, {"end", axis == -1 ? INT64_MAX : axis + 1}});
}

std::size_t axisFromFront(std::int64_t axis, std::int64_t rank)
{
    if (axis < -rank || axis >= rank)
        refuse("the axis {} is out of range for rank {}", axis, rank);
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

OpsetStep::Integers integersFrom(std::int64_t first, std::int64_t end)
{
    return std::views::iota(first, std::max(first, end)) | std::ranges::to<std::vector>();
}

ValueId withTrailingAxes(OpsetStep& node, ValueId value, std::int64_t rank, std::int64_t count)
{
    if (count <= 0)
        return value;
    return node.add("Unsqueeze", {value, node.list(integersFrom(rank, rank + count))});
}

void computeIn(OpsetStep& node, DType dtype)
{
    const Signature& signature = node.signature();
    const auto isData = [&](std::span<const Formal> formals, std::size_t index) {
        const Formal* formal = formalAt(formals, index);
        return formal && formal->typeVariable == signature.inputs[0].typeVariable;
    };
    const DType own = node.elementType(0);
    std::vector<ValueId> inputs = node.inputs();
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (inputs[index] && isData(signature.inputs, index))
            inputs[index] = node.cast(inputs[index], dtype);
    }
    std::vector<ValueId> results = node.addCopy(std::move(inputs));
    for (std::size_t index = 0; index < results.size(); ++index) {
        if (isData(signature.outputs, index))
            results[index] = node.cast(results[index], own);
    }
    node.replaceBy(std::move(results));
}

void computeInFloats(OpsetStep& node)
{
    const int bits = bitWidth(node.elementType(0));
    if (bits > 32)
        node.warn("now computes in float64, which rounds integers above 2^53");
    computeIn(node, bits <= 16 ? DType::Float32 : DType::Float64);
}

double lowestOf(DType dtype)
{
    switch (dtype) {
    case DType::Float16:
        return -0x1.ffcp15;
    case DType::BFloat16:
        return -0x1.fep127;
    case DType::Float64:
        return std::numeric_limits<double>::lowest();
    default:
        return std::numeric_limits<float>::lowest();
    }
}

bool takesIntegers(const OpsetStep& node)
{
    return isInteger(node.inputType(0).dtype) || node.inputType(0).dtype == DType::Bool;
}

} // namespace fixpoint
