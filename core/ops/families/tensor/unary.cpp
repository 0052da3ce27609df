#include "core/ops/broadcasting.h"
#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/element_math.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"

namespace fixpoint {
namespace {

template <UnaryMath Compute>
void mapElements(RuleContext& node)
{
    keepShape(node);
    const ElementMath math(node, node.input(0).dtype);
    computeContents(node, 0, [&](const Position& position) {
        return (math.*Compute)(elementAt(node.input(0), position));
    });
}

void identity(RuleContext& node)
{
    node.setOutput(0, node.input(0));
}

std::optional<Element> clipBound(RuleContext& node, std::string_view attribute, std::size_t input)
{
    if (node.hasAttribute(attribute))
        return Element::ofReal(node.floatAttribute(attribute));
    return node.hasInput(input) ? std::optional(scalarIn(node, input)) : std::nullopt;
}

void clip(RuleContext& node)
{
    keepShape(node);
    const std::optional<Element> least = clipBound(node, "min", 1);
    const std::optional<Element> greatest = clipBound(node, "max", 2);
    const ElementMath math(node, node.input(0).dtype);
    computeContents(node, 0, [&](const Position& position) {
        const Element x = elementAt(node.input(0), position);
        const Element raised = least ? math.maximum(x, *least) : x;
        return greatest ? math.minimum(raised, *greatest) : raised;
    });
}

void dropout(RuleContext& node)
{
    keepShape(node);
    node.setShape(1, node.shape(0));
    for (std::size_t input = 1; input < node.inputCount(); ++input)
        scalarIn(node, input);
}

void softmax(RuleContext& node)
{
    keepShape(node);
    const auto rank = node.input(0).rank();
    // Up to opset 10, the axis only splits the dimensions in two, and may be the rank itself.
    if (rank && (node.opset() >= 11 || std::cmp_not_equal(node.intAttribute("axis"), *rank)))
        node.axis(node.intAttribute("axis"), *rank);
}

void parametricRelu(RuleContext& node)
{
    node.setShape(0, node.opset() >= 7 ? broadcastInputs(node) : node.shape(0));
}

void gated(RuleContext& node)
{
    node.setShape(0, unifyShapes(node, 0, 1));
}

bool dropsNothing(const NodeView& node, const Type& output)
{
    const bool isTraining =
        node.opset < 7 || (node.hasInput(2) && !allElementsAre(node.input(2), 0));
    return keepsWholeType(node, output) && !node.hasOutput(1) && !isTraining;
}

} // namespace

Family unaryFamily()
{
    return {
        "Element-wise functions",
        Purpose::Math,
        "",
        {
            {"Abs", mapElements<&ElementMath::absolute>, {.floats = FloatRole::Passes}},
            {"Acos", keepShape},
            {"Acosh", keepShape},
            {"Asin", keepShape},
            {"Asinh", keepShape},
            {"Atan", keepShape},
            {"Atanh", keepShape},
            {"BitwiseNot", mapElements<&ElementMath::bitwiseNot>},
            {"Ceil", mapElements<&ElementMath::ceil>, {.floats = FloatRole::Rounds}},
            {"Cos", keepShape, {.floats = FloatRole::Periodic}},
            {"Cosh", keepShape, {.floats = FloatRole::Accumulates}},
            {"Erf", keepShape},
            {"Exp", keepShape, {.floats = FloatRole::Accumulates}},
            {"Expm1", keepShape, {.floats = FloatRole::Accumulates}},
            {"Floor", mapElements<&ElementMath::floor>, {.floats = FloatRole::Rounds}},
            {"Identity", identity, {.isNoOp = hasOneInput, .data = DataRole::Moved}},
            {"IsInf", keepShape},
            {"IsNaN", keepShape, {.steps = steps::isNaN}},
            {"Log", keepShape, {.floats = FloatRole::Scales}},
            {"Log1p", keepShape, {.floats = FloatRole::Scales}},
            {"Neg", mapElements<&ElementMath::negate>, {.floats = FloatRole::Passes}},
            {"Not", mapElements<&ElementMath::logicalNot>},
            {"Reciprocal", mapElements<&ElementMath::reciprocal>, {.floats = FloatRole::Passes}},
            {"Round", mapElements<&ElementMath::round>, {.floats = FloatRole::Rounds}},
            {"Sign", mapElements<&ElementMath::sign>},
            {"Sin", keepShape, {.floats = FloatRole::Periodic}},
            {"Sinh", keepShape, {.floats = FloatRole::Accumulates}},
            {"Sqrt", mapElements<&ElementMath::squareRoot>, {.floats = FloatRole::Passes}},
            {"Tan", keepShape, {.floats = FloatRole::Periodic}},
        },
        {.kinds = followsFirstInput}};
}

Family activationFamily()
{
    const Traits alongAxis{.kinds = deviceOnly, .axis = AxisRole::Mixed, .steps = steps::softmax};
    return {"Activations",
            Purpose::Activation,
            "",
            {
                {"Celu", keepShape},
                {"Clip",
                 clip,
                 {.kinds = liftsParameters, .steps = steps::clip, .floats = FloatRole::Passes}},
                {"Dropout",
                 dropout,
                 {.kinds = liftsParameters,
                  .purity = Purity::Random,
                  .isNoOp = dropsNothing,
                  .steps = steps::dropout}},
                {"Elu", keepShape},
                {"GeGLU",
                 gated,
                 {.kinds = deviceOnly, .floats = FloatRole::Scales},
                 {{"approximate", {"none", "tanh"}}}},
                {"Gelu", keepShape, {}, {{"approximate", {"none", "tanh"}}}},
                {"HardSigmoid", keepShape},
                {"HardSwish", keepShape},
                {"Hardmax", softmax, alongAxis},
                {"LeakyRelu", keepShape},
                {"LogSoftmax", softmax, alongAxis},
                {"Mish", keepShape},
                {.name = "PRelu",
                 .infer = parametricRelu,
                 .traits = {.kinds = liftsWeights, .steps = steps::parametricRelu},
                 .note = "The slope may also stretch the input, as in ONNX Runtime."},
                {"Relu", mapElements<&ElementMath::rectify>, {.steps = steps::relu}},
                {"Selu", keepShape},
                {"Shrink", keepShape},
                {"Sigmoid", keepShape},
                {"Softmax", softmax, alongAxis},
                {"Softplus", keepShape, {.definition = steps::defineSoftplus}},
                {"Softsign", keepShape},
                {"SwiGLU",
                 gated,
                 {.kinds = deviceOnly, .steps = steps::swiGlu, .floats = FloatRole::Scales}},
                {"Swish", keepShape},
                {"Tanh", keepShape},
                {"ThresholdedRelu", keepShape, {.steps = steps::thresholdedRelu}},
            },
            {.kinds = followsFirstInput}};
}

} // namespace fixpoint
