#pragma once

#include "core/support/shared.h"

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

    bool sharesWith(const Table& other) const { return chunks_.sharesWith(other.chunks_); }

private:
    Shared<std::vector<Shared<std::array<Row, ChunkSize>>>> chunks_;
    std::size_t size_ = 0;
};

} // namespace fixpoint
