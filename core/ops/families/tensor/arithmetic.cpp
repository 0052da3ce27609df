#include "core/ops/broadcasting.h"
#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/element_math.h"
#include "core/ops/families/tensor/sizes.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"

namespace fixpoint {
namespace {

/// Joins the inputs' elements from the first to the last.
Element folded(RuleContext& node, BinaryMath compute, const Position& position)
{
    const ElementMath math(node, node.input(0).dtype);
    Element result = elementBroadcastTo(node.input(0), position);
    for (std::size_t input = 1; input < node.inputCount(); ++input)
        result = (math.*compute)(result, elementBroadcastTo(node.input(input), position));
    return result;
}

/// Up to opset 6 only B is stretched, on request, and it lines up with A from any axis.
void stretchSecondInput(RuleContext& node)
{
    keepShape(node);
    const auto& target = node.shape(0);
    if (!target)
        return;
    const auto& shape = node.shape(1, 0, target->size());
    if (!shape || node.input(1).elementCount() == 1)
        return;
    const std::int64_t last = std::ssize(*target) - std::ssize(*shape);
    const auto first = static_cast<std::size_t>(node.intAttributeOr("axis", last, {0, last}));
    for (std::size_t axis = 0; axis < shape->size(); ++axis)
        node.require(stretchable((*shape)[axis], (*target)[first + axis]), node.axisName(1, axis),
                     node.axisName(0, first + axis));
}

void combine(RuleContext& node, BinaryMath compute)
{
    if (node.flag("broadcast")) {
        stretchSecondInput(node);
        return;
    }
    node.setShape(0, node.opset() >= 7 ? broadcastInputs(node) : unifyShapes(node, 0, 1));
    computeContents(node, 0, [&](const Position& at) { return folded(node, compute, at); });
}

template <BinaryMath Compute>
void binary(RuleContext& node)
{
    combine(node, Compute);
}

/// The progression of an input, of which a single element is one without a step.
Progression progressionOf(const Type& type)
{
    if (type.contents && type.contents->size() == 1)
        return {type.contents->front().value};
    return type.progression.value_or(Progression{});
}

/// Adding, subtracting or multiplying by one number keeps the steps of a progression even.
template <BinaryMath Compute>
void linear(RuleContext& node)
{
    combine(node, Compute);
    if (node.input(0).progression.has_value() == node.input(1).progression.has_value())
        return;
    const ElementMath math(node, DType::Int64);
    const auto at = [&](Dim offset) {
        return (math.*Compute)(Element::ofInteger(progressionOf(node.input(0)).at(offset)),
                               Element::ofInteger(progressionOf(node.input(1)).at(offset)))
            .value;
    };
    setProgression(node, {at(0), at(1) - at(0)});
}

void setVariadicShape(RuleContext& node)
{
    for (std::size_t input = 1; node.opset() < 8 && input < node.inputCount(); ++input)
        unifyShapes(node, 0, input);
    node.setShape(0, broadcastInputs(node));
}

template <BinaryMath Compute>
void variadic(RuleContext& node)
{
    setVariadicShape(node);
    computeContents(node, 0, [&](const Position& at) { return folded(node, Compute, at); });
}

/// A runtime fails where it divides an integer by 0.
void requireDivisors(RuleContext& node)
{
    const Type& divisors = node.input(1);
    if (!isInteger(divisors.dtype) || !divisors.contents)
        return;
    for (const Element& divisor : *divisors.contents) {
        const Condition isPositive = atLeast(divisor.value, 1);
        const bool isSize = divisor.isSize || proves(atLeast(divisor.value, 0), Sizes::NonEmpty);
        if (isSize && !node.assume(isPositive) &&
            node.assume(atLeast(node.output(0).elementCount(), 1)))
            node.require(isPositive, "the divisor");
    }
}

void divide(RuleContext& node)
{
    combine(node, &ElementMath::divide);
    requireDivisors(node);
}

void modulo(RuleContext& node)
{
    const bool likeC = node.intAttribute("fmod", {0, 1}) == 1;
    if (!likeC && isFloat(node.input(0).dtype) && node.opset() < 28)
        node.report({Fault::Subject::ElementType,
                     fmt::format("fmod is 0, but must be 1 for {}", node.input(0).dtype)});
    combine(node, likeC ? &ElementMath::remainder : &ElementMath::modulo);
    requireDivisors(node);
}

void bitShift(RuleContext& node)
{
    const bool left = node.stringAttribute("direction") == "LEFT";
    combine(node, left ? &ElementMath::shiftLeft : &ElementMath::shiftRight);
}

void where(RuleContext& node)
{
    node.setShape(0, broadcastInputs(node));
    const ElementMath math(node, node.output(0).dtype);
    computeContents(node, 0, [&](const Position& position) {
        const auto at = [&](std::size_t input) {
            return elementBroadcastTo(node.input(input), position);
        };
        return math.select(at(0), at(1), at(2));
    });
}

/// Adding 0.0 would turn -0.0 into 0.0.
bool addsIntegerZero(const NodeView& node, const Type& output)
{
    return isInteger(output.dtype) && hasNeutralOperand<0>(node, output);
}

constexpr KindRules arithmeticKinds{.asking = Asking::Arithmetic,
                                    .placement = Placement::Elementwise};
constexpr KindRules comparisonKinds{.asking = Asking::Comparison,
                                    .placement = Placement::Elementwise};

} // namespace

Family arithmeticFamily()
{
    return {
        "Arithmetic, logic and comparisons",
        Purpose::Math,
        "",
        {
            {"Add",
             linear<&ElementMath::add>,
             {.kinds = arithmeticKinds,
              .isNoOp = addsIntegerZero,
              .commutes = true,
              .steps = steps::arithmetic,
              .floats = FloatRole::Passes}},
            {"Sub",
             linear<&ElementMath::subtract>,
             {.kinds = arithmeticKinds,
              .isNoOp = hasNeutralOperand<0>,
              .steps = steps::arithmetic,
              .floats = FloatRole::Passes}},
            {"Mul",
             linear<&ElementMath::multiply>,
             {.kinds = arithmeticKinds,
              .isNoOp = hasNeutralOperand<1>,
              .commutes = true,
              .steps = steps::arithmetic,
              .floats = FloatRole::Scales}},
            {"Div",
             divide,
             {.kinds = arithmeticKinds,
              .isNoOp = hasNeutralOperand<1>,
              .steps = steps::arithmetic,
              .floats = FloatRole::Scales}},
            {"Mod", modulo, {.kinds = arithmeticKinds, .floats = FloatRole::Rounds}},
            {"Pow",
             binary<&ElementMath::power>,
             {.steps = steps::power, .floats = FloatRole::Accumulates}},
            {"Min",
             variadic<&ElementMath::minimum>,
             {.commutes = true, .steps = steps::extreme, .floats = FloatRole::Passes}},
            {"Max",
             variadic<&ElementMath::maximum>,
             {.commutes = true, .steps = steps::extreme, .floats = FloatRole::Passes}},
            {"Sum",
             variadic<&ElementMath::add>,
             {.isNoOp = hasOneInput,
              .commutes = true,
              .steps = steps::sum,
              .floats = FloatRole::Passes}},
            {"Mean",
             setVariadicShape,
             {.commutes = true, .steps = steps::mean, .floats = FloatRole::Passes}},
            {"And", binary<&ElementMath::bitwiseAnd>, {.commutes = true, .steps = steps::logic}},
            {"Or", binary<&ElementMath::bitwiseOr>, {.commutes = true, .steps = steps::logic}},
            {"Xor", binary<&ElementMath::bitwiseXor>, {.commutes = true, .steps = steps::logic}},
            {"BitwiseAnd", binary<&ElementMath::bitwiseAnd>, {.commutes = true}},
            {"BitwiseOr", binary<&ElementMath::bitwiseOr>, {.commutes = true}},
            {"BitwiseXor", binary<&ElementMath::bitwiseXor>, {.commutes = true}},
            {"BitShift", bitShift, {}, {{"direction", {"LEFT", "RIGHT"}}}},
            {"Equal",
             binary<&ElementMath::isEqual>,
             {.kinds = comparisonKinds, .commutes = true, .steps = steps::equal}},
            {"Greater",
             binary<&ElementMath::isGreater>,
             {.kinds = comparisonKinds, .steps = steps::ordering}},
            {"GreaterOrEqual", binary<&ElementMath::isAtLeast>, {.kinds = comparisonKinds}},
            {"Less",
             binary<&ElementMath::isLess>,
             {.kinds = comparisonKinds, .steps = steps::ordering}},
            {"LessOrEqual", binary<&ElementMath::isAtMost>, {.kinds = comparisonKinds}},
            {"Where",
             where,
             {.kinds = KindRules{.asking = Asking::NativeAfterFirst, .placement = Placement::Where},
              .floats = FloatRole::Passes}},
        },
        {.kinds = KindRules{.placement = Placement::Elementwise}}};
}

} // namespace fixpoint
