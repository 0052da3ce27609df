#include "core/ir/small_floats.h"
#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/element_math.h"
#include "core/ops/families/tensor/float_formulas.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <cmath>

namespace fixpoint {
namespace {

Type storedType(RuleContext& node, const Attribute& attribute)
{
    if (!attribute.tensor())
        node.stop({Fault::Subject::Signature, attribute.name + " holds no tensor"});
    return typeWithContents(*attribute.tensor());
}

template <class Number, class ToElement>
Type listType(DType dtype, const std::vector<Number>& numbers, ToElement toElement)
{
    Type type = Type::tensor(dtype, Shape{std::ssize(numbers)});
    if (numbers.size() <= maxIntegerContents)
        std::ranges::transform(numbers, std::back_inserter(type.contents.emplace()), toElement);
    return type;
}

Type constantType(RuleContext& node, const Attribute& value)
{
    if (const auto* integer = value.get<std::int64_t>())
        return Type::scalar(DType::Int64, Element::ofInteger(*integer));
    if (const auto* real = value.get<float>())
        return Type::scalar(DType::Float32, Element::ofReal(*real));
    if (const auto* integers = value.get<std::vector<std::int64_t>>())
        return listType(DType::Int64, *integers, Element::ofInteger);
    if (const auto* reals = value.get<std::vector<float>>())
        return listType(DType::Float32, *reals, Element::ofReal);
    if (const auto* strings = value.get<std::vector<std::string>>())
        return Type::tensor(DType::String, Shape{std::ssize(*strings)});
    return value.get<std::string>() ? Type::tensor(DType::String, Shape{})
                                    : storedType(node, value);
}

void constant(RuleContext& node)
{
    std::vector<std::string_view> given;
    for (const char* name : {"value", "sparse_value", "value_int", "value_ints", "value_float",
                             "value_floats", "value_string", "value_strings"}) {
        if (node.hasAttribute(name))
            given.emplace_back(name);
    }
    if (given.size() != 1)
        node.stop({Fault::Subject::Signature,
                   fmt::format("it must have one attribute that gives its value, but has {}",
                               given.empty() ? "none" : fmt::to_string(fmt::join(given, ", ")))});
    node.setOutput(0, constantType(node, *node.attribute(given[0])));
}

void constantOfShape(RuleContext& node)
{
    const Attribute* value = node.attribute("value");
    const Type fill =
        value ? storedType(node, *value) : Type::scalar(DType::Float32, Element::ofReal(0));
    node.setOutput(0, fill.dtype, std::nullopt);
    node.setShape(0, sizesIn(node, 0));
    if (fill.elementCount() != 1)
        node.stop({Fault::Subject::Signature,
                   fmt::format("value has {} elements, but must have 1", fill.elementCount())});
    node.shape(0, 1, 1);
    if (!fill.contents)
        return;
    node.setContents(0, Contents(positionsIn(node.output(0).shape).size(), fill.contents->at(0)));
    setProgression(node, {fill.contents->at(0).value});
}

/// ceil((limit - start) / delta), which may be negative.
Dim stepsOfRange(const Element& start, const Element& limit, const Element& delta, DType dtype)
{
    if (start.real && limit.real && delta.real) {
        // ONNX Runtime rounds the difference, but divides in double precision.
        const double span =
            roundedTo(dtype == DType::Float64 ? dtype : DType::Float32, *limit.real - *start.real);
        const double steps = std::ceil(span / *delta.real);
        return std::abs(steps) < 0x1p62 ? Dim(static_cast<std::int64_t>(steps)) : Dim::unknown();
    }
    if (start.rounded || delta.rounded || (limit.rounded && delta.real != 1))
        return Dim::unknown();
    const auto [last, first, denominator] = floats::comparable(limit, start);
    const Element step = floats::asFraction(delta);
    return ceilDiv((last - first) * step.denominator, step.value * denominator);
}

void range(RuleContext& node)
{
    node.setShape(0, Shape(1));
    const Element start = scalarIn(node, 0);
    const Element limit = scalarIn(node, 1);
    const Element delta = scalarIn(node, 2);
    if (floats::numberOf(delta) == 0)
        node.fail("{} is 0, so the range never ends", node.inputName(2));
    const Dim steps = stepsOfRange(start, limit, delta, node.output(0).dtype);
    const bool countsUp = floats::numberOf(start) == 0 && limit.isSize && delta.isNonNegative();
    node.setShape(0, Shape{countsUp ? steps : greaterOf(node, steps, 0)});
    const ElementMath math(node, node.output(0).dtype);
    Element next = start;
    computeContents(node, 0,
                    [&](const Position&) { return std::exchange(next, math.add(next, delta)); });
    setProgression(node, {start.value, delta.value});
}

void likeInput(RuleContext& node)
{
    node.setOutput(0, node.dtypeAttribute("dtype", node.input(0).dtype), node.shape(0));
}

void eyeLike(RuleContext& node)
{
    likeInput(node);
    node.setShape(0, node.dims(0, 2));
}

void randomOfShape(RuleContext& node)
{
    node.setOutput(0, node.dtypeAttribute("dtype", DType::Float32), std::nullopt);
    const auto sizes = node.intsAttribute("shape", {.min = 0}).value();
    node.setShape(0, Shape(sizes.begin(), sizes.end()));
}

void multinomial(RuleContext& node)
{
    node.setOutput(0, node.dtypeAttribute("dtype", DType::Int32), std::nullopt);
    node.setShape(0, Shape{node.dims(0, 2)[0], node.intAttribute("sample_size", {.min = 0})});
}

} // namespace

Family generatorFamily()
{
    return {"Constants and generators",
            Purpose::Data,
            "",
            {
                {"Constant", constant, {.steps = steps::constant}},
                {.name = "ConstantOfShape",
                 .infer = constantOfShape,
                 .traits = {.kinds = KindRules{.lifting = Lifting::parametersFrom(0),
                                               .placement = Placement::Fill},
                            .steps = steps::constantOfShape,
                            .floats = FloatRole::Scales},
                 .note = "A scalar input is an error; inference goes on as if it were a vector."},
                {.name = "Range",
                 .infer = range,
                 .traits = {.kinds = KindRules{Lifting::parametersFrom(0), Asking::AllNative},
                            .floats = FloatRole::Counts},
                 .note = "An int64 range of any length keeps its elements, so that its first, last "
                         "or greatest one can serve as a size."},
                {"EyeLike", eyeLike},
                {"Bernoulli", likeInput, {.purity = Purity::Random}},
                {"Multinomial", multinomial, {.purity = Purity::Random}},
                {"RandomNormal", randomOfShape, {.purity = Purity::Random}},
                {"RandomNormalLike", likeInput, {.purity = Purity::Random}},
                {"RandomUniform", randomOfShape, {.purity = Purity::Random}},
                {"RandomUniformLike", likeInput, {.purity = Purity::Random}},
            }};
}

} // namespace fixpoint
