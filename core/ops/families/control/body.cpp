#include "core/ops/families/control/body.h"

#include "core/support/text.h"

#include <algorithm>

namespace fixpoint::control {
namespace {

/// Each round makes something unknown, so only sequences of many items could need more.
constexpr int maxRounds = 16;

Type withoutOptional(const Type& type)
{
    return type.category == Type::Category::Optional ? type.heldType() : type;
}

} // namespace

GraphId bodyOf(RuleContext& node, std::string_view attribute, std::size_t inputCount)
{
    const GraphId body = node.attribute(attribute)->graph();
    if (!body)
        node.stop({Fault::Subject::Signature, fmt::format("{} holds no graph", attribute)});
    if (node.host().inputCount(body) != inputCount)
        node.stop({Fault::Subject::Signature,
                   fmt::format("{} has {}, but must have {}", attribute,
                               counted(node.host().inputCount(body), "input"), inputCount)});
    return body;
}

void requireOutputCount(RuleContext& node, std::string_view attribute, const BodyTypes& body,
                        std::size_t count)
{
    if (body.outputs.size() != count)
        node.stop({Fault::Subject::Signature,
                   fmt::format("{} has {}, but must have {}", attribute,
                               counted(body.outputs.size(), "output"), count)});
}

void requireSameType(RuleContext& node, const Type& a, const Type& b, const std::string& subject)
{
    if (!couldBeSameType(withoutOptional(a), withoutOptional(b)))
        node.report({Fault::Subject::ElementType,
                     fmt::format("{} must have one type, but are {} and {}", subject, a, b)});
}

void requireSameShape(RuleContext& node, const Type& a, const Type& b, const std::string& subject)
{
    const auto mayAgree = [](Dim x, Dim y) {
        return !x.isKnown() || !y.isKnown() || !refutes(equal(x, y), Sizes::NonEmpty);
    };
    if (a.shape && b.shape && !std::ranges::equal(*a.shape, *b.shape, mayAgree))
        node.report(
            {Fault::Subject::Size, fmt::format("{} must keep its shape, but is {} and then {}",
                                               subject, toString(*a.shape), toString(*b.shape))});
}

std::optional<bool> truthOf(RuleContext& node, Dim condition)
{
    if (node.assume(equal(condition, 0)))
        return false;
    return node.assume(atLeast(condition, 1)) ? std::optional(true) : std::nullopt;
}

Type stacked(RuleContext& node, const Type& item, Dim count, std::int64_t axis)
{
    if (item.isContainer())
        node.report({Fault::Subject::ElementType,
                     fmt::format("only tensors can be stacked, but the body gives {}", item)});
    if (!item.shape)
        return Type::tensor(item.dtype);
    Shape shape = *item.shape;
    const std::size_t position = node.axis(axis, shape.size() + 1, "a scan output's axis");
    shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(position), count);
    return Type::tensor(item.dtype, std::move(shape));
}

Round Recurrence::run(const std::vector<Type>& carried) const
{
    if (node_.outputCount() < carried.size())
        node_.stop({Fault::Subject::Signature,
                    fmt::format("it carries {}, but has {}", counted(carried.size(), "value"),
                                counted(node_.outputCount(), "output"))});
    std::vector<Type> inputs = layout_.before;
    inputs.append_range(carried);
    inputs.append_range(layout_.after);
    BodyTypes body = node_.host().inferBody(layout_.body, inputs, layout_.reach);
    requireOutputCount(node_, "body", body, node_.outputCount() + (layout_.hasCondition ? 1 : 0));

    Round round{.outputs = std::move(body.outputs), .failed = body.failed};
    if (layout_.hasCondition) {
        round.condition = std::move(round.outputs.front());
        round.outputs.erase(round.outputs.begin());
        if (!round.failed && !couldBeSameType(round.condition, Type::tensor(DType::Bool)))
            node_.report({Fault::Subject::ElementType,
                          fmt::format("the body's first output says whether to go on, so it must "
                                      "be bool, but is {}",
                                      round.condition)});
    }
    return round;
}

Round Recurrence::converge(std::vector<Type>& carried) const
{
    for (int count = 1;; ++count) {
        node_.recordRound(carried);
        Round round = run(carried);
        std::vector<Type> widened;
        for (std::size_t index = 0; index < carried.size() && !round.failed; ++index) {
            requireSameType(node_, carried[index], round.outputs[index],
                            fmt::format("the start and the update of carried value {}", index));
            widened.push_back(count < maxRounds ? join(carried[index], round.outputs[index])
                                                : Type{});
        }
        if (round.failed || node_.hasFailed() || widened == carried)
            return round;
        carried = std::move(widened);
    }
}

} // namespace fixpoint::control
