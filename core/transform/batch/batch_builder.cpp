#include "core/transform/batch/batch_builder.h"

#include "core/tensor/tensor_data.h"

#include <numeric>

namespace fixpoint {

ValueId BatchBuilder::add(std::string_view opType, std::vector<ValueId> inputs,
                          std::vector<Attribute> attributes, ValueId result)
{
    return draft_.addOperation(Model::mainGraph, opType, std::move(inputs), std::move(attributes),
                               result);
}

ValueId BatchBuilder::integers(const std::vector<std::int64_t>& elements, DType dtype)
{
    const ValueId value =
        draft_.addConstant(Model::mainGraph, batch_.name + "_constant",
                           tensorOfIntegers(dtype, {std::ssize(elements)}, elements));
    draft_.dropIfUnused(value);
    return value;
}

ValueId BatchBuilder::scalar(std::int64_t number)
{
    return draft_.addConstant(Model::mainGraph, batch_.name + "_constant",
                              tensorOfIntegers(DType::Int64, {}, std::array{number}));
}

ValueId BatchBuilder::joined(std::vector<ValueId> lengths, ValueId result)
{
    if (lengths.size() == 1 && !result)
        return lengths[0];
    return add("Concat", std::move(lengths), {Attribute::of("axis", std::int64_t{0})}, result);
}

ValueId BatchBuilder::lengthOf(ValueId value, std::size_t axis)
{
    return add("Gather", {add("Shape", {value}), integers({static_cast<std::int64_t>(axis)})});
}

ValueId BatchBuilder::count()
{
    if (count_)
        return count_;
    const auto& [input, axis] = *batch_.inputs.begin();
    count_ = lengthOf(input, axis);
    if (unit_ != batch_.fixed)
        count_ = add("Div", {count_, integers({batch_.fixed})});
    return count_;
}

ValueId BatchBuilder::scalarCount()
{
    return add("Gather", {count(), scalar(0)});
}

ValueId BatchBuilder::grown(ValueId length)
{
    return add("Mul", {unit_ == 1 ? length : add("Div", {length, integers({unit_})}), count()});
}

ValueId BatchBuilder::sourceLength(const Batched& from, std::size_t axis)
{
    if (const auto number = from.shape[axis].number())
        return integers({*number});
    const ValueId length = lengthOf(from.value, axis);
    if (axis != from.placement.axis)
        return length;
    return add("Div", {add("Mul", {length, integers({unit_})}), count()});
}

std::vector<ValueId> BatchBuilder::sourceLengths(const Batched& from)
{
    std::vector<ValueId> lengths;
    lengths.reserve(from.shape.size());
    for (std::size_t axis = 0; axis < from.shape.size(); ++axis)
        lengths.push_back(sourceLength(from, axis));
    return lengths;
}

ValueId BatchBuilder::onesWithCount(std::size_t length, std::size_t entry)
{
    std::vector<ValueId> lengths(length, integers({1}));
    lengths[entry] = count();
    return joined(std::move(lengths));
}

ValueId BatchBuilder::withGrownEntry(ValueId vector, std::size_t length, std::size_t entry)
{
    std::vector<std::int64_t> divisors(length, 1);
    divisors[entry] = unit_;
    const ValueId single = unit_ == 1 ? vector : add("Div", {vector, integers(divisors)});
    return add("Mul", {single, onesWithCount(length, entry)});
}

ValueId BatchBuilder::reshaped(ValueId value, std::vector<ValueId> lengths, ValueId result)
{
    // A length of 0, as of an empty cache, must not mean "copy".
    std::vector<Attribute> attributes;
    if (defaultOpset(draft_.model(), Model::mainGraph) >= 14)
        attributes.push_back(Attribute::of("allowzero", std::int64_t{1}));
    return add("Reshape", {value, joined(std::move(lengths))}, std::move(attributes), result);
}

/// The placement's axis becomes two: the outer blocks, and what one sample has in each.
std::vector<ValueId> BatchBuilder::splitAt(std::vector<ValueId> lengths, SampleAxis placement)
{
    const ValueId outer = integers({placement.outer});
    if (placement.outer != 1)
        lengths[placement.axis] = add("Div", {lengths[placement.axis], outer});
    lengths.insert(lengths.begin() + static_cast<std::ptrdiff_t>(placement.axis), outer);
    return lengths;
}

ValueId BatchBuilder::withAxisMoved(ValueId value, std::size_t rank, std::size_t from,
                                    std::size_t to)
{
    std::vector<std::int64_t> perm(rank);
    std::ranges::iota(perm, 0);
    perm.erase(perm.begin() + static_cast<std::ptrdiff_t>(from));
    perm.insert(perm.begin() + static_cast<std::ptrdiff_t>(to), static_cast<std::int64_t>(from));
    return add("Transpose", {value}, {Attribute::of("perm", std::move(perm))});
}

ValueId BatchBuilder::stacked(const Batched& from)
{
    if (from.shape.empty())
        return from.value;
    std::vector<ValueId> lengths = sourceLengths(from);
    ValueId value = from.value;
    if (blocksOutside(from.shape, from.placement) != 1) {
        const std::size_t samples = from.placement.axis + 1;
        std::vector<ValueId> split = splitAt(lengths, from.placement);
        split.insert(split.begin() + static_cast<std::ptrdiff_t>(samples), count());
        value = withAxisMoved(reshaped(value, split), split.size(), samples, 0);
    }
    lengths.insert(lengths.begin(), count());
    return reshaped(value, std::move(lengths));
}

/// The elements must be in the order of the placement already.
ValueId BatchBuilder::merged(ValueId value, const Batched& to, std::vector<ValueId> lengths)
{
    if (lengths.empty())
        return reshaped(value, {count()}, to.value);
    lengths[to.placement.axis] = grown(lengths[to.placement.axis]);
    return reshaped(value, std::move(lengths), to.value);
}

ValueId BatchBuilder::placed(ValueId stack, const Batched& to, const std::vector<ValueId>& lengths)
{
    if (blocksOutside(to.shape, to.placement) == 1)
        return merged(stack, to, lengths);
    std::vector<ValueId> split = splitAt(lengths, to.placement);
    split.insert(split.begin(), count());
    return merged(withAxisMoved(reshaped(stack, split), split.size(), 0, to.placement.axis + 1), to,
                  lengths);
}

void BatchBuilder::unstack(ValueId stack, const Batched& to)
{
    Shape shape = to.shape;
    shape.insert(shape.begin(), 1);
    std::vector<ValueId> lengths = sourceLengths({stack, shape});
    lengths.erase(lengths.begin());
    placed(stack, to, lengths);
}

ValueId BatchBuilder::moved(const Batched& from, SampleAxis to, ValueId result)
{
    if (from.placement == to)
        return from.value;
    const Batched target{result, from.shape, to};
    if (blocksOutside(from.shape, from.placement) == blocksOutside(from.shape, to))
        return merged(from.value, target, sourceLengths(from));
    const bool isInOrder = blocksOutside(from.shape, from.placement) == 1;
    return placed(isInOrder ? from.value : stacked(from), target, sourceLengths(from));
}

ValueId BatchBuilder::repeated(ValueId value, const Shape& shape, SampleAxis to)
{
    if (unit_ != 1)
        value = add("Gather", {value, integers({0})},
                    {Attribute::of("axis", static_cast<std::int64_t>(to.axis))});
    const bool expands =
        shape[to.axis] == unit_ && defaultOpset(draft_.model(), Model::mainGraph) >= 8;
    const ValueId copies =
        add(expands ? "Expand" : "Tile", {value, onesWithCount(shape.size(), to.axis)});
    return moved({copies, shape, {to.axis}}, to);
}

ValueId BatchBuilder::withSampleColumn(ValueId indices, const Shape& shape)
{
    const auto columns = static_cast<std::size_t>(*shape.back().number());
    std::vector<std::int64_t> upright(shape.size(), 1);
    upright[0] = -1;
    std::vector<std::int64_t> first(columns, 0);
    std::vector<std::int64_t> others(columns, 1);
    std::swap(first[0], others[0]);
    const ValueId samples = add("Range", {scalar(0), scalarCount(), scalar(1)});
    const ValueId numbers = add("Reshape", {samples, integers(upright)});
    // The old column may say 0 or -1 for the one sample.
    return add("Add",
               {add("Mul", {indices, integers(others)}), add("Mul", {numbers, integers(first)})});
}

} // namespace fixpoint
