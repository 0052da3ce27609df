#pragma once

#include "core/ops/lowerings/lowering.h"
#include "core/ops/steps/opset_step.h"
#include "core/support/refuse.h"

namespace fixpoint::lowerings {

using Integers = OpsetStep::Integers;

/// A value in a lowering. Each operation on it adds a node, so that a lowering reads as its
/// formula. What is not known well enough throws a Refusal.
class Term {
public:
    Term(OpsetStep& node, ValueId value) : node_(&node), value_(value) {}
    operator ValueId() const { return value_; }

    DType dtype() const;
    const Shape& shape() const { return node_->shape(value_); }
    std::int64_t rank() const { return std::ssize(shape()); }
    /// An axis may count from the back, here and below.
    std::int64_t axisOf(std::int64_t axis) const;
    Dim dim(std::int64_t axis) const { return node_->size(value_, axis); }
    std::int64_t size(std::int64_t axis) const;
    Integers sizes() const;

    /// A scalar of its element type.
    Term number(double number) const { return {*node_, node_->scalar(number, dtype())}; }
    /// The operator, with this as its first input.
    Term into(std::string opType, std::vector<ValueId> others = {},
              const OpsetStep::Attributes& attributes = {}) const;
    Term as(DType dtype) const { return {*node_, node_->cast(value_, dtype)}; }

    Term reshaped(const Shape& target) const;
    /// With new axes of size 1 at these places of the result.
    Term unsqueezed(const Integers& axes) const;
    Term transposed(const Integers& perm) const;
    Term sliced(std::int64_t axis, std::int64_t start, std::int64_t end,
                std::int64_t step = 1) const;
    Term gathered(std::int64_t axis, ValueId indices) const;
    /// It keeps the axes, with size 1.
    Term reduced(std::string opType, const Integers& axes) const;
    /// The size along an axis, as an int64 scalar.
    Term length(std::int64_t axis) const;
    /// 0, 1 and so on, for each place along an axis.
    Term places(std::int64_t axis) const;

private:
    OpsetStep* node_;
    ValueId value_;
};

Term operator-(Term a);
Term operator+(Term a, Term b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator/(Term a, Term b);
Term operator<(Term a, Term b);
Term operator>(Term a, Term b);
inline Term operator+(Term a, double b)
{
    return a + a.number(b);
}
inline Term operator-(Term a, double b)
{
    return a - a.number(b);
}
inline Term operator*(Term a, double b)
{
    return b == 1 ? a : a * a.number(b);
}
inline Term operator/(Term a, double b)
{
    return b == 1 ? a : a / a.number(b);
}
inline Term operator<(Term a, double b)
{
    return a < a.number(b);
}
inline Term operator>(Term a, double b)
{
    return a > a.number(b);
}
inline Term operator-(double a, Term b)
{
    return b.number(a) - b;
}
inline Term operator/(double a, Term b)
{
    return b.number(a) / b;
}

Term where(Term condition, Term onTrue, Term onFalse);
Term concat(const std::vector<Term>& parts, std::int64_t axis);

/// Refuses one that is left out.
Term input(OpsetStep& node, std::size_t index);
/// Refuses any but a float.
Term floatInput(OpsetStep& node, std::size_t index);
/// The value plus an input, where that is given.
Term plusInput(OpsetStep& node, Term value, std::size_t index);
/// Refuses a node that has an input from this one on.
void refuseInputsFrom(const OpsetStep& node, std::size_t first);
/// Refuses a node that has one of these attributes with a number other than 0.
void refuseAttributes(const OpsetStep& node, std::initializer_list<std::string_view> names);
const Shape& resultShape(const OpsetStep& node, std::size_t output = 0);
/// What was an attribute in early opsets and is an input now. Empty where it is left out.
Integers listOf(const OpsetStep& node, std::string_view attribute, std::size_t input);
Shape asShape(const Integers& sizes);

/// What a Slice takes along one axis.
struct AxisCut {
    std::int64_t axis = 0;
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int64_t step = 1;
};
std::vector<AxisCut> cutsOf(OpsetStep& node);

/// What a Pad adds along one axis.
struct Margin {
    std::int64_t axis = 0;
    std::int64_t before = 0;
    std::int64_t after = 0;
};
/// Only those that change something.
std::vector<Margin> marginsOf(OpsetStep& node);
/// The number that a Pad fills in.
Term fillerOf(OpsetStep& node);
/// The attributes that say how a convolution slides.
OpsetStep::Attributes windowOf(const OpsetStep& node);
/// Of a reduction, sorted and counted from the front.
Integers reducedAxesOf(OpsetStep& node);

} // namespace fixpoint::lowerings
