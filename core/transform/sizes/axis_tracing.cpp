#include "core/transform/sizes/axis_tracing.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Ends the search in a graph with a cycle.
constexpr int longestTrace = 1000;

Dim productBefore(const Shape& shape, std::size_t axis)
{
    return product(std::span(shape).first(axis));
}

/// How many blocks lie outside the size in row-major order. An axis such as `heads*batch` does not
/// say which factor is the outer one, so this goes back to the Reshape that merged them.
Dim blocksOutside(const LiveGraph& graph, ValueId value, const Symbol& size)
{
    const auto before = [&](ValueId each) {
        return productBefore(*graph.type(each).shape, *axisWith(graph.type(each), size.name));
    };
    const auto hasSize = [&](ValueId each) {
        return axisWith(graph.type(each), size.name).has_value();
    };
    const Dim outside = before(value);
    const Dim merged = (*graph.type(value).shape)[*axisWith(graph.type(value), size.name)];
    for (int step = 0; merged != Dim(size) && graph.producer(value) && step < longestTrace;
         ++step) {
        const std::vector<ValueId>& inputs = graph.node(graph.producer(value)).inputs;
        const auto source = std::ranges::find_if(inputs, hasSize);
        if (source == inputs.end())
            break;
        if (!std::ranges::contains(*graph.type(*source).shape, merged))
            return outside * blocksOutside(graph, *source, size) / before(value);
        value = *source;
    }
    return outside;
}

} // namespace

Dim atNumber(Dim dim, std::string_view size, std::int64_t number)
{
    return substitute(dim, [&](const Symbol& symbol) {
        return symbol.name == size ? std::optional(Dim(number)) : std::nullopt;
    });
}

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

std::optional<AxisGuess> axisAfterReshape(const LiveGraph& graph, ValueId value,
                                          const Shape& target, const Symbol& size,
                                          std::int64_t fixed)
{
    const Dim outside = atNumber(blocksOutside(graph, value, size), size.name, fixed);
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

} // namespace fixpoint
