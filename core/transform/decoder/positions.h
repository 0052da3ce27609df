#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

inline constexpr std::string_view positionInput = "position";

/// Not so for the rows that a Slice takes from a table, though their formula has the cache's length
/// in it for the table's end.
bool growsWithCache(Dim size, const std::set<std::string>& pastSizes);

/// A decoder without position ids counts its tokens by the length of its cache, one of `pastSizes`.
/// Its position code is computed from a new input here. Masks and relative positions, which have
/// that length in their shape, stay as they are. The draft must be settled, and is left so.
void takePositionFromInput(Draft& draft, const std::set<std::string>& pastSizes);

} // namespace fixpoint
