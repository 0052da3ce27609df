#pragma once

#include "core/support/shared.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace fixpoint {

/// Rows addressed by id. A copy is free, and an edit duplicates only the chunk that it touches.
template <class RowId, class Row, std::size_t ChunkSize = 32>
class Table {
public:
    std::size_t size() const { return size_; }

    const Row& operator[](RowId id) const
    {
        return (*(*chunks_)[id.index / ChunkSize])[id.index % ChunkSize];
    }

    Row& edit(RowId id)
    {
        return chunks_.edit()[id.index / ChunkSize].edit()[id.index % ChunkSize];
    }

    RowId add(Row row)
    {
        if (size_ % ChunkSize == 0)
            chunks_.edit().emplace_back();
        const RowId id{size_++};
        edit(id) = std::move(row);
        return id;
    }

    /// The rows that only one of both tables has, and those that are not the same. Chunks that both
    /// share are not read.
    template <class IsSame>
    std::vector<RowId> rowsUnlike(const Table& other, const IsSame& isSame) const
    {
        const auto [common, all] = std::minmax(size_, other.size_);
        std::vector<RowId> rows;
        for (std::size_t chunk = 0; chunk * ChunkSize < common; ++chunk) {
            if ((*chunks_)[chunk].sharesWith((*other.chunks_)[chunk]))
                continue;
            for (std::size_t row = chunk * ChunkSize;
                 row < std::min((chunk + 1) * ChunkSize, common); ++row) {
                if (!isSame((*this)[RowId{row}], other[RowId{row}]))
                    rows.emplace_back(row);
            }
        }
        for (std::size_t row = common; row < all; ++row)
            rows.emplace_back(row);
        return rows;
    }

    bool sharesWith(const Table& other) const { return chunks_.sharesWith(other.chunks_); }

private:
    Shared<std::vector<Shared<std::array<Row, ChunkSize>>>> chunks_;
    std::size_t size_ = 0;
};

} // namespace fixpoint
