#include "core/ops/lowerings/term.h"

#include "core/ops/reshape_target.h"
#include "core/support/text.h"

namespace fixpoint::lowerings {

DType Term::dtype() const
{
    const DType found = node_->type(value_).dtype;
    if (found == DType::Unknown)
        refuse("an element type is unknown");
    return found;
}

std::int64_t Term::axisOf(std::int64_t axis) const
{
    return static_cast<std::int64_t>(axisFromFront(axis, rank()));
}

std::int64_t Term::size(std::int64_t axis) const
{
    const std::optional<std::int64_t> number = dim(axis).number();
    if (!number || *number < 1)
        refuse("a size is open or 0");
    return *number;
}

Integers Term::sizes() const
{
    Integers all;
    for (std::int64_t axis = 0; axis < rank(); ++axis)
        all.push_back(size(axis));
    return all;
}

Term Term::into(std::string opType, std::vector<ValueId> others,
                const OpsetStep::Attributes& attributes) const
{
    others.insert(others.begin(), value_);
    return {*node_, node_->add(std::move(opType), std::move(others), attributes)};
}

Term Term::reshaped(const Shape& target) const
{
    if (std::ranges::all_of(target, &Dim::isKnown) && node_->type(value_).shape == target)
        return *this;
    const std::optional<Integers> numbers = constantTarget(shape(), target);
    if (!numbers)
        refuse("too many of its sizes are open");
    return into("Reshape", {node_->list(*numbers)});
}

Term Term::unsqueezed(const Integers& axes) const
{
    return axes.empty() ? *this : into("Unsqueeze", {node_->list(axes)});
}

Term Term::transposed(const Integers& perm) const
{
    return std::ranges::is_sorted(perm) ? *this : into("Transpose", {}, {{"perm", perm}});
}

Term Term::sliced(std::int64_t axis, std::int64_t start, std::int64_t end, std::int64_t step) const
{
    if (start == 0 && step == 1 && dim(axis) == end)
        return *this;
    std::vector bounds{node_->list({start}), node_->list({end}), node_->list({axisOf(axis)})};
    if (step != 1)
        bounds.push_back(node_->list({step}));
    return into("Slice", std::move(bounds));
}

Term Term::gathered(std::int64_t axis, ValueId indices) const
{
    return into("Gather", {indices}, {{"axis", axisOf(axis)}});
}

Term Term::reduced(std::string opType, const Integers& axes) const
{
    return into(std::move(opType), {node_->list(axes)});
}

Term Term::length(std::int64_t axis) const
{
    if (const std::optional<std::int64_t> fixed = dim(axis).number())
        return {*node_, node_->scalar(static_cast<double>(*fixed), DType::Int64)};
    return Term(*node_, node_->measure(value_, axis)).gathered(0, node_->scalar(0, DType::Int64));
}

Term Term::places(std::int64_t axis) const
{
    if (const std::optional<std::int64_t> fixed = dim(axis).number())
        return {*node_, node_->list(integersFrom(0, *fixed))};
    const Term end = length(axis);
    return end.number(0).into("Range", {end, end.number(1)});
}

Term operator-(Term a)
{
    return a.into("Neg");
}
Term operator+(Term a, Term b)
{
    return a.into("Add", {b});
}
Term operator-(Term a, Term b)
{
    return a.into("Sub", {b});
}
Term operator*(Term a, Term b)
{
    return a.into("Mul", {b});
}
Term operator/(Term a, Term b)
{
    return a.into("Div", {b});
}
Term operator<(Term a, Term b)
{
    return a.into("Less", {b});
}
Term operator>(Term a, Term b)
{
    return a.into("Greater", {b});
}

Term where(Term condition, Term onTrue, Term onFalse)
{
    return condition.into("Where", {onTrue, onFalse});
}

Term concat(const std::vector<Term>& parts, std::int64_t axis)
{
    if (parts.empty())
        refuse("its result is empty");
    if (parts.size() == 1)
        return parts[0];
    return parts[0].into("Concat", {parts.begin() + 1, parts.end()},
                         {{"axis", parts[0].axisOf(axis)}});
}

Term input(OpsetStep& node, std::size_t index)
{
    if (!node.input(index))
        refuse("its input {} is left out", index);
    return {node, node.input(index)};
}

Term floatInput(OpsetStep& node, std::size_t index)
{
    const Term value = input(node, index);
    if (!isFloat(value.dtype()))
        refuse("its other form serves only for floats");
    return value;
}

Term plusInput(OpsetStep& node, Term value, std::size_t index)
{
    return node.input(index) ? value + input(node, index) : value;
}

void refuseInputsFrom(const OpsetStep& node, std::size_t first)
{
    for (std::size_t index = first; index < node.inputs().size(); ++index) {
        if (node.input(index))
            refuse("its other form has no place for input {}", index);
    }
}

void refuseAttributes(const OpsetStep& node, std::initializer_list<std::string_view> names)
{
    for (const std::string_view name : names) {
        if (node.integer(name) != 0 || node.real(name) != 0)
            refuse("its other form has no place for {}", inQuotes(name));
    }
}

const Shape& resultShape(const OpsetStep& node, std::size_t output)
{
    return node.shape(node.output(output));
}

Integers listOf(const OpsetStep& node, std::string_view attribute, std::size_t input)
{
    return node.input(input) ? node.constantIntegers(input) : node.integers(attribute);
}

Shape asShape(const Integers& sizes)
{
    return {sizes.begin(), sizes.end()};
}

std::vector<AxisCut> cutsOf(OpsetStep& node)
{
    const Integers starts = listOf(node, "starts", 1);
    const Integers ends = listOf(node, "ends", 2);
    Integers axes = listOf(node, "axes", 3);
    Integers steps = listOf(node, "steps", 4);
    if (axes.empty())
        axes = integersFrom(0, std::ssize(starts));
    steps.resize(starts.size(), 1);
    std::vector<AxisCut> cuts;
    for (const auto [axis, start, end, step] : std::views::zip(axes, starts, ends, steps))
        cuts.push_back({input(node, 0).axisOf(axis), start, end, step});
    return cuts;
}

std::vector<Margin> marginsOf(OpsetStep& node)
{
    const Integers pads = listOf(node, "pads", 1);
    const Integers axes = node.input(3) ? node.constantIntegers(3) : integersFrom(0, node.rank(0));
    if (pads.size() != 2 * axes.size())
        refuse("its pads do not fit its axes");
    std::vector<Margin> margins;
    for (std::size_t place = 0; place < axes.size(); ++place) {
        if (pads[place] != 0 || pads[place + axes.size()] != 0)
            margins.push_back(
                {input(node, 0).axisOf(axes[place]), pads[place], pads[place + axes.size()]});
    }
    return margins;
}

Term fillerOf(OpsetStep& node)
{
    return node.input(2) ? input(node, 2) : input(node, 0).number(node.real("value"));
}

Integers reducedAxesOf(OpsetStep& node)
{
    Integers axes = listOf(node, "axes", 1);
    if (axes.empty()) {
        refuseAttributes(node, {"noop_with_empty_axes"});
        axes = integersFrom(0, node.rank(0));
    }
    for (std::int64_t& axis : axes)
        axis = input(node, 0).axisOf(axis);
    std::ranges::sort(axes);
    return axes;
}

} // namespace fixpoint::lowerings
