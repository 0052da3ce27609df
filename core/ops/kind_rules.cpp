#include "core/ops/kind_rules.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace fixpoint {
namespace {

template <class Rule>
struct RuleRow {
    std::string_view operators;
    Rule rule;
};

constexpr unsigned all = ~0U;
constexpr unsigned afterFirst = ~1U;

constexpr auto liftings = std::to_array<RuleRow<Lifting>>({
    {"ConstantOfShape Range", {Lifting::Role::Parameter, all}},
    {"Reshape Expand Tile Squeeze Unsqueeze Slice Split Pad Resize TopK Trilu CumSum Clip OneHot "
     "Dropout Col2Im ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin "
     "ReduceProd ReduceSum ReduceSumSquare",
     {Lifting::Role::Parameter, afterFirst}},
    {"Conv ConvTranspose PRelu LayerNormalization GroupNormalization InstanceNormalization",
     {Lifting::Role::Weight, afterFirst}},
    {"BatchNormalization", {Lifting::Role::Weight, afterFirst, true}},
    {"DeformConv", {Lifting::Role::Weight, 0b1010}},
    {"RNN GRU", {Lifting::Role::Weight, 0b1110}},
    {"LSTM", {Lifting::Role::Weight, 0b1000'1110}},
});

constexpr auto askings = std::to_array<RuleRow<Asking>>({
    {"Add Sub Mul Div Mod", Asking::Arithmetic},
    {"Equal Greater Less GreaterOrEqual LessOrEqual", Asking::Comparison},
    {"Gather", Asking::IndexIntoShape},
    {"Concat", Asking::ShapeWithShape},
    {"Reshape Slice", Asking::ShapeAfterFirst},
    {"Where", Asking::NativeAfterFirst},
    {"Range", Asking::AllNative},
    {"If", Asking::NativeCondition},
    {"Loop", Asking::NativeLoopControl},
});

constexpr auto placements = std::to_array<RuleRow<Placement>>({
    {"Shape Size", Placement::Always},
    {"Gather Slice Squeeze Identity Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Celu Cos "
     "Cosh Elu Erf Exp Floor Gelu HardSigmoid HardSwish IsInf IsNaN LeakyRelu Log Mish Neg Not "
     "Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt Swish Tan "
     "Tanh "
     "ThresholdedRelu",
     Placement::WithFirstInput},
    {"Cast", Placement::Cast},
    {"Reshape", Placement::Reshape},
    {"Unsqueeze", Placement::Unsqueeze},
    {"Concat", Placement::AnyShape},
    {"Add Sub Mul Div Mod Pow Min Max Sum Mean Equal Greater Less GreaterOrEqual LessOrEqual And "
     "Or Xor BitwiseAnd BitwiseOr BitwiseXor BitShift",
     Placement::Elementwise},
    {"Where", Placement::Where},
    {"ConstantOfShape", Placement::Fill},
    {"If", Placement::BothBranches},
});

template <class Rule, std::size_t Count>
Rule ruleFor(const std::array<RuleRow<Rule>, Count>& rows, std::string_view name)
{
    for (const auto& [operators, rule] : rows) {
        for (const auto word : std::views::split(operators, ' ')) {
            if (std::string_view(word) == name)
                return rule;
        }
    }
    return {};
}

} // namespace

KindRules kindRulesOf(std::string_view name)
{
    return {ruleFor(liftings, name), ruleFor(askings, name), ruleFor(placements, name)};
}

} // namespace fixpoint
