#pragma once

#include "core/ops/rule_context.h"

// What the operators that run a graph have in common.

namespace fixpoint::control {

/// A body is inferred once for each trip or item only where there are this few: nesting multiplies
/// the work.
inline constexpr std::int64_t maxUnrolled = 8;

/// The graph in an attribute, which must have this many inputs.
GraphId bodyOf(RuleContext& node, std::string_view attribute, std::size_t inputCount);
void requireOutputCount(RuleContext& node, std::string_view attribute, const BodyTypes& body,
                        std::size_t count);
/// Shapes may differ, and a plain value may stand for an optional.
void requireSameType(RuleContext& node, const Type& a, const Type& b, const std::string& subject);
/// Reports two tensors whose shapes differ at every size.
void requireSameShape(RuleContext& node, const Type& a, const Type& b, const std::string& subject);
std::optional<bool> truthOf(RuleContext& node, Dim condition);
/// `count` tensors of one type, joined along a new axis.
Type stacked(RuleContext& node, const Type& item, Dim count, std::int64_t axis = 0);

/// What one run of a body gives.
struct Round {
    /// A Loop's body says whether to go on.
    Type condition;
    /// One for each output of the node: the carried values, then the items to stack.
    std::vector<Type> outputs;
    bool failed = false;
};

/// A body that hands values on from round to round. It keeps the types of its last run.
class Recurrence {
public:
    /// The body's inputs are `before`, the carried values and `after`.
    struct Layout {
        GraphId body;
        std::vector<Type> before;
        std::vector<Type> after;
        /// Whether its first output is a condition.
        bool hasCondition = false;
        Reach reach = Reach::Repeatedly;
    };

    Recurrence(RuleContext& node, Layout layout) : node_(node), layout_(std::move(layout)) {}

    Round run(const std::vector<Type>& carried) const;
    /// Widens `carried` until a round changes nothing, and gives that round.
    Round converge(std::vector<Type>& carried) const;

private:
    RuleContext& node_;
    Layout layout_;
};

} // namespace fixpoint::control
