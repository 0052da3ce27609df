#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

struct InterpolatePositions {
    static constexpr EditInfo info = smallEdit(
        "interpolate_positions",
        "Stretches a vision transformer's position table to another grid of patches, as PyTorch's "
        "bicubic interpolation does. The rows of class tokens stay.",
        "--table position_embeddings --grid 24,24",
        "Interpolate the position table {table} to {grid} patches");

    ValueId table;
    std::vector<std::int64_t> grid;

    Parameters parameters()
    {
        return {
            needs("table", &table, "The stored table, with a row for each token of a square grid"),
            needs("grid", &grid, "How many patches there now are down and across")};
    }
    void apply(Draft& draft) const;
};

/// Where a table is added to the patches of a Conv, and is made for another grid than theirs.
std::optional<InterpolatePositions> interpolationFor(const TypedGraph& types);

} // namespace fixpoint
