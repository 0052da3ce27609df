#include "core/ops/families/tensor/contents.h"

#include <algorithm>
#include <ranges>

namespace fixpoint {

std::vector<Position> positionsIn(const std::optional<Shape>& shape)
{
    const auto sizes = shape ? numbersOf(*shape) : std::nullopt;
    const std::int64_t count = sizes ? product(*shape).number().value_or(0) : 0;
    if (count <= 0 || std::cmp_greater(count, maxIntegerContents))
        return {};
    std::vector<Position> positions;
    for (std::int64_t offset = 0; offset < count; ++offset) {
        Position& position = positions.emplace_back(sizes->size());
        std::int64_t rest = offset;
        for (std::size_t axis = sizes->size(); axis-- > 0; rest /= (*sizes)[axis])
            position[axis] = rest % (*sizes)[axis];
    }
    return positions;
}

std::optional<std::size_t> offsetOf(const Type& type, const Position& position)
{
    if (!type.contents || type.contents->empty() || type.rank() != position.size())
        return std::nullopt;
    std::int64_t offset = 0;
    for (const auto [coordinate, dim] : std::views::zip(position, *type.shape)) {
        if (coordinate < 0 || coordinate >= dim.number())
            return std::nullopt;
        offset = offset * *dim.number() + coordinate;
    }
    return static_cast<std::size_t>(offset);
}

Element elementAt(const Type& type, const Position& position)
{
    const auto offset = offsetOf(type, position);
    return offset ? type.contents->at(*offset) : Element{};
}

Element elementBroadcastTo(const Type& type, const Position& position)
{
    if (!type.contents || type.shape->size() > position.size())
        return {};
    Position own(position.end() - std::ssize(*type.shape), position.end());
    for (auto [coordinate, dim] : std::views::zip(own, *type.shape))
        coordinate = dim == 1 ? 0 : coordinate;
    return elementAt(type, own);
}

void computeContents(RuleContext& node, std::size_t output,
                     const std::function<Element(Position)>& elementFor)
{
    const auto hasContents = [&](std::size_t input) { return bool(node.input(input).contents); };
    if (node.hasFailed() ||
        std::ranges::none_of(std::views::iota(0UZ, node.inputCount()), hasContents))
        return;
    Contents contents;
    for (Position& position : positionsIn(node.output(output).shape))
        contents.push_back(elementFor(std::move(position)));
    node.setContents(output, std::move(contents));
}

void setProgression(RuleContext& node, const Progression& progression)
{
    Type type = node.output(0);
    if (type.dtype != DType::Int64 || type.contents || type.elementCount() == 0 ||
        !progression.first.isKnown() || !progression.step.isKnown())
        return;
    Contents contents(positionsIn(type.shape).size());
    for (std::int64_t offset = 0; Element& element : contents)
        element.value = progression.at(offset++);
    if (contents.empty())
        type.progression = progression;
    else
        type.contents = std::move(contents);
    node.setOutput(0, std::move(type));
}

void setReshaped(RuleContext& node, Shape shape)
{
    node.setShape(0, std::move(shape));
    if (const auto& contents = node.input(0).contents)
        node.setContents(0, *contents);
    if (const auto& progression = node.input(0).progression)
        setProgression(node, *progression);
}

} // namespace fixpoint
