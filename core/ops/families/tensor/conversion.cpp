#include "core/ops/families/tensor/contents.h"
#include "core/ops/families/tensor/element_math.h"
#include "core/ops/families/tensor/tensor.h"
#include "core/ops/steps/steps.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

void convertTo(RuleContext& node, DType dtype)
{
    const Type& input = node.input(0);
    node.setOutput(0, dtype, node.shape(0));
    const ElementMath math(node, dtype);
    computeContents(node, 0, [&](const Position& position) {
        return math.converted(elementAt(input, position), input.dtype);
    });
    if (input.progression)
        setProgression(node, *input.progression);
}

/// Up to opset 5, Cast names the type instead of giving its number.
DType targetType(RuleContext& node)
{
    const auto* name = node.attribute("to")->get<std::string>();
    const DType dtype =
        name ? parseDType(lowerCase(*name)).value_or(DType::Unknown) : node.dtypeAttribute("to");
    if (dtype == DType::Unknown)
        node.stop({Fault::Subject::Signature, "the attribute to names no element type"});
    return dtype;
}

void cast(RuleContext& node)
{
    node.setShape(0, node.shape(0));
    convertTo(node, targetType(node));
}

void castLike(RuleContext& node)
{
    convertTo(node, node.input(1).dtype);
}

void bitCast(RuleContext& node)
{
    const DType from = node.input(0).dtype;
    const DType to = targetType(node);
    node.setOutput(0, to, node.shape(0));
    if (from != DType::Unknown && bitWidth(from) != bitWidth(to))
        node.report({Fault::Subject::ElementType,
                     fmt::format("{} has {} bits and {} has {}, but they must have one width", from,
                                 bitWidth(from), to, bitWidth(to))});
}

bool keepsElementType(const NodeView& node, const Type& output)
{
    return output.dtype != DType::Unknown && output.dtype == node.input(0).dtype;
}

} // namespace

Family conversionFamily()
{
    const Choice roundMode{"round_mode", {"up", "down", "nearest"}};
    return {
        "Conversions",
        Purpose::Data,
        "",
        {
            {.name = "Cast",
             .infer = cast,
             .traits = {.kinds = KindRules{.placement = Placement::Cast},
                        .isNoOp = keepsElementType,
                        .data = DataRole::Moved,
                        .steps = steps::cast},
             .choices = {roundMode},
             .note = "A size keeps its formula in a type of 32 bits or more. In float32 it is "
                     "exact up to a bound that Requirements states."},
            {"CastLike",
             castLike,
             {.isNoOp = keepsElementType, .steps = steps::castLike, .floats = FloatRole::Passes},
             {roundMode}},
            {"BitCast", bitCast, {.floats = FloatRole::NeedsFull}},
        }};
}

} // namespace fixpoint
