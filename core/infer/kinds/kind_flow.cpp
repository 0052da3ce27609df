#include "core/infer/kinds/kind_flow.h"

#include <algorithm>
#include <utility>

namespace fixpoint {
namespace {

struct Wish {
    bool native = false;
    bool shape = false;
};

Wish wishFor(Asking asking, std::span<const Operand> inputs, std::size_t input, bool anyIsShape)
{
    const Kind other = inputs.size() == 2 ? inputs[1 - input].kind : Kind::None;
    switch (asking) {
    case Asking::Nothing:
        return {};
    case Asking::Arithmetic:
        return {isOnHost(other), other == Kind::Shape};
    case Asking::Comparison:
        return {.native = other != Kind::Shape};
    case Asking::IndexIntoShape:
        return input == 1 && other == Kind::Shape ? Wish{true, true} : Wish{};
    case Asking::ShapeWithShape:
        return {.shape = anyIsShape};
    case Asking::ShapeAfterFirst:
        return {.shape = input > 0};
    case Asking::NativeAfterFirst:
        return {.native = input > 0};
    case Asking::AllNative:
        return {.native = true};
    case Asking::NativeCondition:
        return {.native = input == 0};
    case Asking::NativeLoopControl:
        return {.native = input < 2};
    }
    std::unreachable();
}

} // namespace

Kind requestedKind(Asking asking, std::span<const Operand> inputs, std::size_t input,
                   bool anyIsShape)
{
    const Operand& operand = inputs[input];
    const Wish wish = wishFor(asking, inputs, input, anyIsShape);
    if (operand.kind == Kind::ScalarTensor && wish.native)
        return Kind::ScalarNative;
    if (operand.kind == Kind::Tensor && wish.shape && operand.type->rank() == 1)
        return Kind::Shape;
    return Kind::None;
}

bool placesOnHost(Placement placement, std::span<const Operand> inputs, const Type& output)
{
    const auto any = [&](Kind kind) { return std::ranges::contains(inputs, kind, &Operand::kind); };
    const auto allNative = [&] {
        return std::ranges::all_of(inputs,
                                   [](const Operand& o) { return o.kind == Kind::ScalarNative; });
    };
    if (inputs.empty() || !inputs[0].type)
        return false;
    const Operand& first = inputs[0];
    switch (placement) {
    case Placement::Never:
    case Placement::BothBranches:
        return false;
    case Placement::Always:
        return true;
    case Placement::WithFirstInput:
        return isOnHost(first.kind);
    case Placement::Cast:
        return first.kind == Kind::ScalarNative ||
               (first.kind == Kind::Shape && isInteger(output.dtype));
    case Placement::Reshape:
        return isOnHost(first.kind) || output.rank() == 0;
    case Placement::Unsqueeze:
        return first.type->rank() == 0 && isInteger(first.type->dtype);
    case Placement::AnyShape:
        return any(Kind::Shape);
    case Placement::Elementwise:
        return allNative() || (any(Kind::Shape) && !any(Kind::Tensor));
    case Placement::Where:
        return allNative() || (inputs.size() == 3 && inputs[1].kind == Kind::Shape &&
                               inputs[2].kind == Kind::Shape);
    case Placement::Fill:
        return output.rank() == 0 || (first.isConstant && output.dtype == DType::Int64);
    }
    std::unreachable();
}

bool isLifted(const Lifting& lifting, std::span<const Operand> inputs, std::size_t input)
{
    if (!lifting.covers(input) || !inputs[input].isConstant)
        return false;
    for (std::size_t other = 0; lifting.allOrNone && other < inputs.size(); ++other) {
        if (lifting.covers(other) && !inputs[other].isConstant)
            return false;
    }
    return true;
}

} // namespace fixpoint
