#include "core/transform/sizes/position_table.h"

#include "core/rewrite/rewriter.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {
namespace {

/// A table of [tokens, features], perhaps after an axis of size 1.
struct TableLayout {
    /// Class tokens and their like, which come first.
    std::int64_t leading = 0;
    std::int64_t side = 0;
    std::int64_t features = 0;

    std::int64_t tokens() const { return leading + side * side; }
};

std::optional<TableLayout> layoutOfTable(const std::optional<Tensor>& table)
{
    constexpr std::int64_t mostLeading = 8;
    if (!table || !isFloat(table->dtype) || faultOf(*table))
        return std::nullopt;
    const std::vector<std::int64_t>& dims = table->dims;
    if (dims.size() != 2 && (dims.size() != 3 || dims[0] != 1))
        return std::nullopt;
    const std::int64_t tokens = dims.end()[-2];
    const auto side = static_cast<std::int64_t>(std::sqrt(tokens));
    if (side < 2 || tokens - side * side > mostLeading)
        return std::nullopt;
    return TableLayout{tokens - side * side, side, dims.back()};
}

struct CubicTap {
    std::int64_t place = 0;
    double weight = 0;
};

/// The four old places that a new one is mixed from, with the pixels' centres aligned.
std::array<CubicTap, 4> cubicTaps(std::int64_t place, std::int64_t oldSize, std::int64_t newSize)
{
    constexpr double sharpness = -0.75;
    const double source = (static_cast<double>(place) + 0.5) * static_cast<double>(oldSize) /
                              static_cast<double>(newSize) -
                          0.5;
    std::array<CubicTap, 4> taps;
    for (auto neighbour = static_cast<std::int64_t>(std::floor(source)) - 1; CubicTap& tap : taps) {
        const double d = std::abs(source - static_cast<double>(neighbour));
        tap.place = std::clamp<std::int64_t>(neighbour++, 0, oldSize - 1);
        tap.weight = d <= 1 ? ((sharpness + 2) * d - (sharpness + 3)) * d * d + 1
                            : sharpness * (((d - 5) * d + 8) * d - 4);
    }
    return taps;
}

Tensor interpolatedTable(const Tensor& table, const TableLayout& layout, std::int64_t rows,
                         std::int64_t columns)
{
    const std::vector<double> old = orRefuse(realsOf(table));
    std::vector<double> result(old.begin(), old.begin() + layout.leading * layout.features);
    for (std::int64_t patch = 0; patch < rows * columns; ++patch) {
        std::vector<double> mixed(static_cast<std::size_t>(layout.features));
        for (const CubicTap& down : cubicTaps(patch / columns, layout.side, rows)) {
            for (const CubicTap& across : cubicTaps(patch % columns, layout.side, columns)) {
                auto source =
                    old.begin() +
                    (layout.leading + down.place * layout.side + across.place) * layout.features;
                for (double& feature : mixed)
                    feature += down.weight * across.weight * *source++;
            }
        }
        result.append_range(mixed);
    }
    std::vector<std::int64_t> dims = table.dims;
    dims.end()[-2] = layout.leading + rows * columns;
    return tensorOfReals(table.dtype, std::move(dims), result);
}

/// An export of one size also has the old number of tokens or patches in its Reshapes.
bool recountTokens(Rewriter& rewriter, NodeId id,
                   const std::map<std::int64_t, std::int64_t>& newCounts)
{
    const Node& node = rewriter.node(id);
    const auto target = node.is("Reshape") ? rewriter.integers(node.input(1)) : std::nullopt;
    if (!target || !rewriter.outcome(id) || !rewriter.outcome(id)->fault)
        return false;
    for (const auto [axis, size] : std::views::enumerate(*target)) {
        if (!newCounts.contains(size))
            continue;
        // Attention has that number twice.
        std::vector<std::int64_t> once = *target;
        once[static_cast<std::size_t>(axis)] = newCounts.at(size);
        std::vector<std::int64_t> everywhere = *target;
        std::ranges::replace(everywhere, size, newCounts.at(size));
        for (const std::vector<std::int64_t>& changed : {once, everywhere}) {
            if (product(Shape(changed.begin(), changed.end())) ==
                rewriter.type(node.input(0)).elementCount()) {
                rewriter.setInput(id, 1, integerVector(changed));
                return true;
            }
        }
    }
    return false;
}

/// The result of the Conv that the value comes from, through nodes that only move elements.
std::optional<std::vector<std::int64_t>> gridOfPatches(const TypedGraph& types, ValueId value,
                                                       int stepsLeft)
{
    const NodeId producer = value ? types.index().definition(value).producer : NodeId{};
    if (!producer || stepsLeft == 0)
        return std::nullopt;
    const Node& node = types.model().nodes[producer];
    if (node.is("Conv"))
        return types.type(value).rank() == 4
                   ? numbersOf(std::span(*types.type(value).shape).last(2))
                   : std::nullopt;
    const bool moves =
        traitsOf(types.at(types.site(mainScope, producer)).op).data == DataRole::Moved;
    return moves || node.is("Concat")
               ? gridOfPatches(types,
                               node.is("Concat") && !node.inputs.empty() ? node.inputs.back()
                                                                         : node.input(0),
                               stepsLeft - 1)
               : std::nullopt;
}

} // namespace

FIXPOINT_EDIT(InterpolatePositions)

void InterpolatePositions::apply(Draft& draft) const
{
    constexpr std::int64_t longestSide = 512;
    const std::optional<Tensor> old = storedTensor(draft.before(), table);
    const std::optional<TableLayout> layout = layoutOfTable(old);
    if (!layout)
        refuse("{} is no stored table of floats with a row for each patch of a square",
               inQuotes(draft.nameOf(table)));
    if (grid.size() != 2 || std::ranges::min(grid) < 1 || std::ranges::max(grid) > longestSide)
        refuse("The grid needs two numbers from 1 to {}", longestSide);
    const ValueId stretched =
        draft.addConstant(draft.model().values[table].graph, draft.nameOf(table) + "_interpolated",
                          interpolatedTable(*old, *layout, grid[0], grid[1]));
    draft.redirect(table, stretched);
    draft.dropIfUnused(table);
    draft.settle();

    const std::int64_t patches = grid[0] * grid[1];
    const std::map<std::int64_t, std::int64_t> newCounts{
        {layout->side * layout->side, patches}, {layout->tokens(), layout->leading + patches}};
    const Pattern recount{
        "recount tokens", "gets the new number of tokens",
        [&](Rewriter& rewriter, NodeId id) { return recountTokens(rewriter, id, newCounts); }};
    rewrite(draft, std::array{recount});
}

std::optional<InterpolatePositions> interpolationFor(const TypedGraph& types)
{
    constexpr int mostMoves = 6;
    for (const NodeId id : types.index().graph(Model::mainGraph).order) {
        const Node& node = types.model().nodes[id];
        for (std::size_t side = 0; node.is("Add") && side < 2; ++side) {
            const ValueId table = node.input(side);
            const auto layout =
                table ? layoutOfTable(storedTensor(types.index(), table)) : std::nullopt;
            const auto grid =
                layout ? gridOfPatches(types, node.input(1 - side), mostMoves) : std::nullopt;
            if (grid && *grid != std::vector{layout->side, layout->side})
                return InterpolatePositions{table, *grid};
        }
    }
    return std::nullopt;
}

} // namespace fixpoint
