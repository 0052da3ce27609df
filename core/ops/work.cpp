#include "core/ops/work.h"

#include "core/ir/attribute_lookup.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace fixpoint {
namespace {

Count productOf(const Type& type, std::size_t first)
{
    return type.rank() >= first ? Count::productOf(std::span(*type.shape).subspan(first))
                                : Count::unknown();
}

using AxesByLetter = std::map<char, Shape>;

/// Broadcasts the axes of an Einsum's operand into those seen so far. False where they are unknown.
bool addAxes(AxesByLetter& axes, std::string_view letters, const Type& operand)
{
    const std::size_t named = letters.size() - (letters.contains('.') ? 1 : 0);
    if (operand.rank() < named || std::ranges::count(letters, '.') > 1)
        return false;
    std::span<const Dim> rest = *operand.shape;
    for (const char letter : letters) {
        const std::span<const Dim> own = rest.first(letter == '.' ? *operand.rank() - named : 1);
        rest = rest.subspan(own.size());
        Shape& sizes = axes[letter];
        sizes.insert(sizes.begin(), own.size() - std::min(own.size(), sizes.size()), 1);
        for (auto [size, other] : std::views::zip(std::span(sizes).last(own.size()), own))
            size = size == 1 ? other : size;
    }
    return true;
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
    const bool isTransposed = attributeOr<std::int64_t>(node.attributes, "transA", 0) != 0;
    const bool isVector = node.input(0).rank() == 1;
    return {elementsOf(output) * lengthOf(node.input(0), isTransposed && !isVector ? -2 : -1)};
}

Work sumsProducts(const NodeView& node, const Type& /*output*/)
{
    std::string equation = attributeOr<std::string>(node.attributes, "equation", "");
    // One dot stands for all the axes of an ellipsis.
    absl::StrReplaceAll({{" ", ""}, {"...", "."}}, &equation);
    const std::size_t arrow = equation.find("->");
    const std::string operands = equation.substr(0, arrow);
    const auto isInResult = [&](char letter) {
        return arrow == std::string::npos
                   ? letter == '.' || std::ranges::count(operands, letter) == 1
                   : equation.substr(arrow).contains(letter);
    };
    // As in ONNX Runtime, the operands are contracted two at a time, from the left.
    Work work;
    AxesByLetter axes;
    std::string_view later = operands;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
        const std::string_view letters = later.substr(0, later.find(','));
        later.remove_prefix(std::min(letters.size() + 1, later.size()));
        if (!addAxes(axes, letters, node.input(input)))
            return {Count::unknown(), Count::unknown()};
        Count terms(1);
        for (const Shape& sizes : axes | std::views::values)
            terms = terms * Count::productOf(sizes);
        if (node.inputs.size() == 1)
            work.operations = terms;
        if (input == 0)
            continue;
        work.macs += terms;
        std::erase_if(axes, [&](const auto& axis) {
            return !isInResult(axis.first) && !later.contains(axis.first);
        });
    }
    return work;
}

Work recurs(const NodeView& node, const Type& /*output*/)
{
    const Count steps = lengthOf(node.input(0), 0) * lengthOf(node.input(0), 1);
    return {steps * (elementsOf(node.input(1)) + elementsOf(node.input(2)))};
}

Work pools(const NodeView& node, const Type& output)
{
    Count operations = elementsOf(output);
    for (const std::int64_t size :
         attributeOr<std::vector<std::int64_t>>(node.attributes, "kernel_shape", {}))
        operations = operations * Count(size);
    return {{}, operations};
}

Work interpolates(const NodeView& node, const Type& output)
{
    const auto mode = attributeOr<std::string>(node.attributes, "mode", "nearest");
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
