#include "core/ops/lowerings/term.h"
#include "core/ops/reshape_target.h"
#include "core/ops/steps/steps.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint::lowerings {
namespace {

/// More copies of a value than this make a Concat that no one wants.
constexpr std::int64_t mostCopies = 64;

void asReshape(OpsetStep& node)
{
    const std::optional<Integers> target =
        constantTarget(input(node, 0).shape(), resultShape(node));
    if (!target)
        refuse("too many of its sizes are open");
    node.replaceBy({input(node, 0).into("Reshape", {node.list(*target)})});
}

/// An Expand's input with as many axes as its result, and how often it stands along each.
std::pair<Term, Integers> repeatsOfExpand(OpsetStep& node)
{
    const Shape& result = resultShape(node);
    const Term x = input(node, 0).unsqueezed(integersFrom(0, std::ssize(result) - node.rank(0)));
    Integers repeats;
    for (const auto [own, wanted] : std::views::zip(x.shape(), result)) {
        const bool stays = own.isKnown() && own == wanted;
        if (!stays && (own != 1 || !wanted.isNumber() || wanted == 0))
            refuse("a size that it may stretch is open");
        repeats.push_back(stays ? 1 : *wanted.number());
    }
    return {x, repeats};
}

void expandAsProduct(OpsetStep& node)
{
    const auto [x, repeats] = repeatsOfExpand(node);
    const Term numbers = x.dtype() == DType::Bool ? x.as(DType::Float32) : x;
    const Term ones = numbers.number(1).into("Expand", {node.list(repeats)});
    node.replaceBy({(numbers * ones).as(x.dtype())});
}

void expandAsTile(OpsetStep& node)
{
    const auto [x, repeats] = repeatsOfExpand(node);
    node.replaceBy({x.into("Tile", {node.list(repeats)})});
}

void tileAsConcat(OpsetStep& node)
{
    Term x = input(node, 0);
    const Integers repeats = node.constantIntegers(1);
    for (const auto [axis, count] : std::views::enumerate(repeats)) {
        if (count > mostCopies)
            refuse("it makes too many copies");
        x = concat(std::vector(static_cast<std::size_t>(std::max<std::int64_t>(count, 0)), x),
                   axis);
    }
    node.replaceBy({x});
}

void tileAsGather(OpsetStep& node)
{
    Term x = input(node, 0);
    const Integers repeats = node.constantIntegers(1);
    for (const auto [axis, count] : std::views::enumerate(repeats)) {
        if (count != 1)
            x = x.gathered(axis, x.places(axis).into("Tile", {node.list({count})}));
    }
    node.replaceBy({x});
}

void constantOfShapeAsExpand(OpsetStep& node)
{
    Tensor filler = node.has("value") ? *node.get<Shared<Tensor>>("value")
                                      : tensorOfReals(DType::Float32, {}, std::array{0.0});
    filler.dims.clear();
    node.replaceBy({Term(node, node.constant(filler)).into("Expand", {input(node, 0)})});
}

void spaceToDepth(OpsetStep& node)
{
    const Term x = input(node, 0);
    const std::int64_t block = node.integer("blocksize");
    const Term blocks =
        x.reshaped({x.dim(0), x.dim(1), x.dim(2) / block, block, x.dim(3) / block, block});
    const bool channelsLead = node.text("mode") == "CRD";
    const Integers order = channelsLead ? Integers{0, 1, 3, 5, 2, 4} : Integers{0, 3, 5, 1, 2, 4};
    node.replaceBy({blocks.transposed(order).reshaped(resultShape(node))});
}

void depthToSpace(OpsetStep& node)
{
    const Term x = input(node, 0);
    const std::int64_t block = node.integer("blocksize");
    const Dim channels = x.dim(1) / (block * block);
    const Term moved = node.text("mode") == "CRD"
                           ? x.reshaped({x.dim(0), channels, block, block, x.dim(2), x.dim(3)})
                                 .transposed({0, 1, 4, 2, 5, 3})
                           : x.reshaped({x.dim(0), block, block, channels, x.dim(2), x.dim(3)})
                                 .transposed({0, 3, 4, 1, 5, 2});
    node.replaceBy({moved.reshaped(resultShape(node))});
}

void splitAsSlices(OpsetStep& node)
{
    const Term x = input(node, 0);
    const std::int64_t axis = x.axisOf(node.integer("axis"));
    std::vector<ValueId> parts;
    std::int64_t start = 0;
    for (const ValueId output : node.outputs()) {
        const std::int64_t end = start + Term(node, output).size(axis);
        parts.push_back(x.sliced(axis, std::exchange(start, end), end));
    }
    node.replaceBy(std::move(parts));
}

void sliceAsGather(OpsetStep& node)
{
    Term x = input(node, 0);
    for (const auto& [axis, start, end, step] : cutsOf(node))
        x = x.gathered(axis, x.places(axis).sliced(0, start, end, step));
    node.replaceBy({x});
}

void padAsConcat(OpsetStep& node)
{
    if (node.text("mode") != "constant")
        refuse("it does not fill in a constant");
    Term x = input(node, 0);
    const Term filler = fillerOf(node);
    for (const auto& [axis, before, after] : marginsOf(node)) {
        const auto border = [&](std::int64_t width) {
            Integers sizes = x.sizes();
            sizes[static_cast<std::size_t>(axis)] = width;
            return filler.into("Expand", {node.list(sizes)});
        };
        std::vector parts{x.sliced(axis, std::max<std::int64_t>(-before, 0),
                                   x.size(axis) + std::min<std::int64_t>(after, 0))};
        if (before > 0)
            parts.insert(parts.begin(), border(before));
        if (after > 0)
            parts.push_back(border(after));
        x = concat(parts, axis);
    }
    node.replaceBy({x});
}

void padAsGather(OpsetStep& node)
{
    if (node.text("mode") == "constant")
        refuse("it fills in a constant");
    Term x = input(node, 0);
    for (const auto& [axis, before, after] : marginsOf(node)) {
        const std::int64_t size = x.size(axis);
        if (before < 0 || after < 0 ||
            (node.text("mode") == "reflect" && std::max(before, after) >= size))
            refuse("its margins are negative, or wider than the data");
        Integers places = integersFrom(-before, size + after);
        for (std::int64_t& place : places) {
            if (node.text("mode") == "edge")
                place = std::clamp<std::int64_t>(place, 0, size - 1);
            else if (node.text("mode") == "wrap")
                place = (place % size + size) % size;
            else
                place = size - 1 - std::abs(size - 1 - std::abs(place));
        }
        x = x.gathered(axis, node.list(places));
    }
    node.replaceBy({x});
}

} // namespace

std::vector<Lowering> ofMoves()
{
    return {
        {"Squeeze Unsqueeze Flatten Identity", "as a Reshape", asReshape},
        {"Expand", "as a Tile", expandAsTile},
        {"Expand", "as a product with ones", expandAsProduct},
        {"Tile", "as a Concat", tileAsConcat},
        {"Tile", "as a Gather", tileAsGather},
        {"ConstantOfShape", "as an Expand", constantOfShapeAsExpand},
        {"SpaceToDepth", "as a Transpose", spaceToDepth},
        {"DepthToSpace", "as a Transpose", depthToSpace},
        {"Split", "as Slices", splitAsSlices},
        {"Slice", "as a Gather", sliceAsGather},
        {"Pad", "as a Concat", padAsConcat},
        {"Pad", "as a Gather", padAsGather},
        {"Trilu", "with Where", steps::defineTrilu},
    };
}

} // namespace fixpoint::lowerings
