#include "core/transform/target/integer_ranges.h"

#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {
namespace {

/// A node that overflows even on inputs this small is left alone.
constexpr std::int64_t leastBound = (1 << 15) - 1;

Interval hullOf(Interval a, Interval b)
{
    return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval negativeOf(Interval range)
{
    return range * Interval{-1, -1};
}

Interval rangeOfType(DType dtype)
{
    if (dtype == DType::Bool)
        return {0, 1};
    if (!isInteger(dtype) || bitWidth(dtype) >= 64)
        return {};
    const std::int64_t count = INT64_C(1) << bitWidth(dtype);
    return isUnsigned(dtype) ? Interval{0, count - 1} : Interval{-count / 2, count / 2 - 1};
}

bool liesWithin(Interval inner, Interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

/// For inputs, sizes and whole floats that are at most `bound` away from 0.
class IntegerRanges {
public:
    IntegerRanges(const TypedGraph& types, std::int64_t bound)
        : types_(types), free_{-bound, bound}, ranges_(types.slotCount())
    {
        for (const SiteId site : types.order()) {
            const Node& node = types.nodeAt(site);
            for (std::size_t output = 0; output < node.outputs.size() && !node.is("Constant");
                 ++output) {
                const SlotId slot = types.output(site, output);
                if (!slot || !isInteger(types.type(slot).dtype) || types.type(slot).contents)
                    continue;
                const Interval found = resultOf(site, output);
                const Interval possible = rangeOfType(types.type(slot).dtype);
                ranges_[slot.index] = liesWithin(found, possible) ? found : possible;
            }
        }
    }

    /// Of all int64 that the node reads or gives.
    Interval around(SiteId site)
    {
        const Node& node = types_.nodeAt(site);
        Interval all{0, 0};
        for (const auto* ports : {&node.inputs, &node.outputs}) {
            for (const auto [place, value] : std::views::enumerate(*ports)) {
                const SlotId slot = value ? types_.slot(types_.scopeOf(site), value) : SlotId{};
                if (!slot || types_.type(slot).dtype != DType::Int64)
                    continue;
                const bool isClamped =
                    node.is("Slice") && place > 0 && tensorOfContents(types_.type(slot));
                if (!isClamped)
                    all = hullOf(all, of(slot));
            }
        }
        return all;
    }

private:
    Interval of(SlotId slot)
    {
        std::optional<Interval>& range = ranges_[slot.index];
        if (!range)
            range = rangeOfSource(slot);
        return *range;
    }

    Interval rangeOfSource(SlotId slot) const
    {
        const Type& type = types_.type(slot);
        const ValueId value = types_.valueAt(slot);
        const std::optional<Tensor> tensor = types_.index().isStoredConstant(value)
                                                 ? storedTensor(types_.index(), value)
                                                 : tensorOfContents(type);
        if (tensor && isInteger(type.dtype)) {
            const auto numbers = integersOf(*tensor);
            if (!numbers)
                return {};
            return numbers->empty()
                       ? Interval{0, 0}
                       : Interval{std::ranges::min(*numbers), std::ranges::max(*numbers)};
        }
        if (type.contents && isInteger(type.dtype))
            return rangeOfFormulas(*type.contents);
        const Interval possible = rangeOfType(type.dtype);
        return liesWithin(possible, free_) ? possible : free_;
    }

    Interval rangeOfFormulas(const Contents& contents) const
    {
        Interval all{0, 0};
        for (const Element& element : contents) {
            const Dim bounded = substitute(element.value, [&](Symbol symbol) {
                symbol.range.high =
                    std::max(symbol.range.low, std::min(symbol.range.high, free_.high));
                return std::optional(Dim(symbol));
            });
            all = hullOf(all, bounded.isKnown() ? bounded.range() : free_);
        }
        return all;
    }

    /// Of the inputs that have the type variable of the first output.
    Interval hullOfData(SiteId site)
    {
        const Signature& signature = *types_.at(site).op->signature;
        Interval all{0, 0};
        for (std::size_t input = 0; input < types_.nodeAt(site).inputs.size(); ++input) {
            const Formal* formal = formalAt(signature.inputs, input);
            if (const SlotId slot = types_.input(site, input);
                slot && formal && formal->typeVariable == signature.outputs[0].typeVariable)
                all = hullOf(all, of(slot));
        }
        return all;
    }

    Interval resultOf(SiteId site, std::size_t output)
    {
        const Node& node = types_.nodeAt(site);
        const Operator* op = types_.at(site).op;
        if (!op || types_.at(site).health != Health::Sound || !node.input(0) ||
            hasBodies(node.attributes))
            return {};
        const auto isAnyOf = [&](std::initializer_list<std::string_view> names) {
            return std::ranges::any_of(names, [&](std::string_view name) { return node.is(name); });
        };
        const auto operand = [&](std::size_t input) { return of(types_.input(site, input)); };
        const Type& first = types_.type(types_.input(site, 0));
        const Interval places{0, first.elementCount().number().value_or(free_.high)};
        if (isAnyOf({"ArgMax", "ArgMin", "NonZero", "Shape", "Size", "NonMaxSuppression"}) ||
            (node.is("TopK") && output == 1))
            return places;
        if (isAnyOf({"Cast", "Sign"}))
            return operand(0);
        if (node.is("Add"))
            return operand(0) + operand(1);
        if (node.is("Sub"))
            return operand(0) + negativeOf(operand(1));
        if (node.is("Mul"))
            return operand(0) * operand(1);
        if (isAnyOf({"CumSum", "ReduceSum"}))
            return operand(0) * places;
        if (isAnyOf({"Neg", "Abs", "Div", "Mod"}))
            return hullOf(hullOfData(site), negativeOf(hullOfData(site)));
        if (node.is("ConstantOfShape"))
            return rangeOfFiller(node);
        const bool picks =
            isAnyOf({"Where", "Min", "Max", "Clip", "Relu", "Range", "ReduceMax", "ReduceMin",
                     "Pad", "Concat", "Gather", "GatherElements", "GatherND", "TopK", "Trilu"});
        return picks || op->traits.data == DataRole::Moved ? hullOfData(site) : Interval{};
    }

    static Interval rangeOfFiller(const Node& node)
    {
        const Attribute* filler = node.attribute("value");
        const auto numbers =
            filler && filler->tensor()
                ? integersOf(*filler->tensor()).value_or(std::vector<std::int64_t>())
                : std::vector<std::int64_t>();
        return numbers.size() == 1 ? Interval{numbers[0], numbers[0]} : Interval{};
    }

    const TypedGraph& types_;
    Interval free_;
    /// By slot. That of a constant or an input is filled in when it is first read.
    std::vector<std::optional<Interval>> ranges_;
};

} // namespace

Narrowing narrowingOf(const TypedGraph& types, std::span<const SiteId> sites)
{
    Narrowing narrowing;
    if (sites.empty())
        return narrowing;
    const Interval int32 = rangeOfType(DType::Int32);
    IntegerRanges modest(types, leastBound);
    std::vector<SiteId> fitting;
    for (const SiteId site : sites) {
        if (liesWithin(modest.around(site), int32))
            fitting.push_back(site);
        else
            narrowing.tooLarge.push_back(site);
    }
    for (std::int64_t bound = INT32_MAX; bound >= leastBound; bound /= 2) {
        IntegerRanges ranges(types, bound);
        if (!std::ranges::all_of(
                fitting, [&](SiteId site) { return liesWithin(ranges.around(site), int32); }))
            continue;
        if (std::ranges::any_of(fitting, [&](SiteId site) {
                return bound == leastBound || ranges.around(site) != modest.around(site);
            }))
            narrowing.largestInput = bound;
        break;
    }
    return narrowing;
}

} // namespace fixpoint
