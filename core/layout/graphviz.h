#pragma once

#include <cstdint>
#include <vector>

namespace fixpoint {

/// Items in consecutive rows, with links from each row to the next.
struct Chunk {
    struct Item {
        int row = 0;
        int width = 0;

        auto operator<=>(const Item&) const = default;
    };

    struct Link {
        std::uint32_t from = 0;
        std::uint32_t to = 0;
        /// How much it matters that the link is straight.
        int weight = 1;

        auto operator<=>(const Link&) const = default;
    };

    /// Sorted by row.
    std::vector<Item> items;
    std::vector<Link> links;

    auto operator<=>(const Chunk&) const = default;
};

/// The centre of each item along its row, such that none overlap and few links cross.
std::vector<double> arrange(const Chunk& chunk);

} // namespace fixpoint
