#include "core/ops/work.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

template <class T>
T attributeOr(const NodeView& node, std::string_view name, const T& fallback)
{
    const Attribute* attribute = findAttribute(node.attributes, name);
    return attribute && attribute->get<T>() ? *attribute->get<T>() : fallback;
}

Count productOf(const Type& type, std::size_t first)
{
    return type.rank() >= first ? Count::productOf(std::span(*type.shape).subspan(first))
                                : Count::unknown();
}

} // namespace

Count elementsOf(const Type& type)
{
    return productOf(type, 0);
}

Count lengthOf(const Type& type, std::int64_t axis)
{
    const auto rank = static_cast<std::int64_t>(type.rank().value_or(0));
    return axis >= -rank && axis < rank
               ? Count((*type.shape)[static_cast<std::size_t>((axis + rank) % rank)])
               : Count::unknown();
}

Work workOfConvolution(const Type& result, const Type& weights)
{
    return {elementsOf(result) * productOf(weights, 1)};
}

Work workOfProduct(const Type& left, const Type& result)
{
    return {elementsOf(result) * lengthOf(left, -1)};
}

Work convolvesBackwards(const NodeView& node, const Type& /*output*/)
{
    return workOfConvolution(node.input(0), node.input(1));
}

Work multiplies(const NodeView& node, const Type& output)
{
    return workOfProduct(node.input(0), output);
}

Work multipliesTransposed(const NodeView& node, const Type& output)
{
    const bool isTransposed = attributeOr<std::int64_t>(node, "transA", 0) != 0;
    return {elementsOf(output) * lengthOf(node.input(0), isTransposed ? -2 : -1)};
}

Work sumsProducts(const NodeView& node, const Type& output)
{
    std::string equation = attributeOr<std::string>(node, "equation", "");
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    const std::string left = equation.substr(0, arrow);
    Count terms = elementsOf(output);
    std::string summed;
    for (std::size_t input = 0; const auto part : left | std::views::split(',')) {
        const std::string_view letters(part);
        for (std::size_t place = 0; place < letters.size(); ++place) {
            const char letter = letters[place];
            const bool isKept = arrow == std::string::npos
                                    ? std::ranges::count(left, letter) == 1
                                    : equation.substr(arrow).contains(letter);
            if (letter == '.' || isKept || summed.contains(letter))
                continue;
            summed += letter;
            const bool followsEllipsis = letters.substr(0, place).contains('.');
            terms = terms *
                    lengthOf(node.input(input), static_cast<std::int64_t>(place) -
                                                    (followsEllipsis ? std::ssize(letters) : 0));
        }
        ++input;
    }
    return node.inputs.size() > 1 ? Work{terms} : Work{{}, terms};
}

Work recurs(const NodeView& node, const Type& /*output*/)
{
    const Count steps = lengthOf(node.input(0), 0) * lengthOf(node.input(0), 1);
    return {steps * (elementsOf(node.input(1)) + elementsOf(node.input(2)))};
}

Work pools(const NodeView& node, const Type& output)
{
    Count operations = elementsOf(output);
    for (const std::int64_t size : attributeOr<std::vector<std::int64_t>>(node, "kernel_shape", {}))
        operations = operations * Count(size);
    return {{}, operations};
}

Work interpolates(const NodeView& node, const Type& output)
{
    const auto mode = attributeOr<std::string>(node, "mode", "nearest");
    const int neighbours = mode.ends_with("cubic") ? 16 : mode.ends_with("linear") ? 4 : 1;
    return {{}, elementsOf(output) * Count(neighbours)};
}

Work workOfAttention(const NodeView& node, const Type& output, std::size_t past)
{
    const Type& keys = node.input(node.input(1).rank() > 2 ? 1 : 0);
    const Count length = lengthOf(keys, keys.rank() == 4 ? 2 : 1) +
                         (node.hasInput(past) ? lengthOf(node.input(past), -2) : Count());
    // Packed queries are as wide as the result.
    const Count queries = elementsOf(node.input(1).rank() > 2 ? node.input(0) : output);
    return {(queries + elementsOf(output)) * length};
}

Work projectsAndAttends(const NodeView& node, const Type& output)
{
    constexpr std::size_t past = 4;
    const Count length = lengthOf(node.input(0), 1) +
                         (node.hasInput(past) ? lengthOf(node.input(past), -2) : Count());
    return {elementsOf(node.input(0)) * lengthOf(node.input(1), 1) +
            Count(2) * elementsOf(output) * length};
}

} // namespace fixpoint
