#include "core/transform/sizes/axis_tracing.h"

#include <algorithm>

namespace fixpoint {
namespace {

Dim atNumber(Dim dim, std::string_view size, std::int64_t number)
{
    return substitute(dim, [&](const Symbol& symbol) {
        return symbol.name == size ? std::optional(Dim(number)) : std::nullopt;
    });
}

Dim productBefore(const Shape& shape, std::size_t axis)
{
    return product(std::span(shape).first(axis));
}

/// How many blocks lie outside the size in row-major order. An axis such as `heads*batch` does not
/// say which factor is the outer one, so this goes back to the Reshape that merged them.
Dim blocksOutside(const TypedGraph& types, SlotId slot, const Symbol& size)
{
    const Shape& shape = *types.type(slot).shape;
    const std::size_t axis = *axisWith(types.type(slot), size.name);
    const Dim merged = shape[axis];
    while (merged != Dim(size)) {
        const SiteId site = types.producer(slot);
        SlotId source;
        for (std::size_t input = site ? types.nodeAt(site).inputs.size() : 0; input-- > 0;) {
            const SlotId candidate = types.input(site, input);
            if (candidate && axisWith(types.type(candidate), size.name))
                source = candidate;
        }
        if (!source)
            break;
        if (!std::ranges::contains(*types.type(source).shape, merged)) {
            const Type& there = types.type(slot);
            return productBefore(shape, axis) * blocksOutside(types, source, size) /
                   productBefore(*there.shape, *axisWith(there, size.name));
        }
        slot = source;
    }
    return productBefore(shape, axis);
}

std::int64_t axisAttribute(const TypedGraph& types, SiteId site)
{
    const Attribute* axis =
        types.at(site).op->signature->attributeOrDefault(types.nodeAt(site).attributes, "axis");
    return axis && axis->get<std::int64_t>() ? *axis->get<std::int64_t>() : -1;
}

} // namespace

bool mentions(Dim dim, std::string_view size)
{
    return std::ranges::contains(symbolsOf(dim), size, &Symbol::name);
}

std::optional<std::size_t> axisWith(const Type& type, std::string_view size)
{
    for (std::size_t axis = 0; axis < type.rank().value_or(0); ++axis) {
        if (mentions((*type.shape)[axis], size))
            return axis;
    }
    return std::nullopt;
}

std::optional<AxisGuess> axisAfterReshape(const TypedGraph& types, SiteId reshape,
                                          const Shape& target, const Symbol& size,
                                          std::int64_t fixed)
{
    const Dim outside =
        atNumber(blocksOutside(types, types.input(reshape, 0), size), size.name, fixed);
    std::vector<std::size_t> fitting;
    for (std::size_t axis = 0; axis < target.size(); ++axis) {
        const Dim before = productBefore(target, axis);
        if (before == outside && target[axis] == fixed)
            return AxisGuess{axis};
        if (proves(divisible(outside, before), Sizes::NonEmpty) &&
            proves(divisible(before * target[axis], outside * fixed), Sizes::NonEmpty))
            fitting.push_back(axis);
    }
    if (fitting.empty())
        return std::nullopt;
    // A size of 1 between two axes could join either. The last axis holds features, not samples.
    const bool joinsLater = fitting.size() == 1 || fitting.back() + 1 < target.size();
    return AxisGuess{joinsLater ? fitting.back() : fitting.front(), fitting.size() == 1};
}

bool mixesSlices(const TypedGraph& types, SiteId site, std::string_view size)
{
    const Node& node = types.nodeAt(site);
    const Operator* op = types.at(site).op;
    if (!op || !node.input(0) || !node.output(0) || op->traits.data == DataRole::Unread)
        return false;
    const Type& input = types.type(types.input(site, 0));
    const Type& output = types.type(types.output(site, 0));
    const auto axis = axisWith(input, size);
    if (!axis || !output.isComplete())
        return false;
    const auto kept = axisWith(output, size);
    const auto isProportional = [&](Dim dim) {
        return atNumber(dim, size, 6) == 3 * atNumber(dim, size, 2);
    };
    if (!kept || (isProportional((*input.shape)[*axis]) && !isProportional((*output.shape)[*kept])))
        return true;
    const auto rank = std::ssize(*input.shape);
    const auto along = static_cast<std::size_t>((axisAttribute(types, site) + rank) % rank);
    switch (op->traits.axis) {
    case AxisRole::None:
        return false;
    case AxisRole::Joined:
        return along == *axis && node.inputs.size() > 1;
    case AxisRole::Mixed:
        return along == *axis;
    case AxisRole::MixedOnwards:
        return along <= *axis;
    }
    std::unreachable();
}

} // namespace fixpoint
