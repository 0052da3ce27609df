#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace fixpoint {

/// Text from a model, safe to show: control characters and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

/// A name as messages give it: printable, in single quotes.
std::string inQuotes(std::string_view name);

/// "1 error", "2 errors".
std::string counted(std::size_t count, std::string_view noun);

/// The capitals of a name with at least three: "NMS" for "NonMaxSuppression". Else empty.
std::string initialsOf(std::string_view name);

std::string lowerCase(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string_view withoutByteOrderMark(std::string_view text);

/// At most `length` characters, the last of them an ellipsis where some were cut.
std::string elided(std::string_view text, std::size_t length);

/// How many single-character changes turn one text into the other.
std::size_t editDistance(std::string_view from, std::string_view to);
/// Whether they differ, case aside, by at most one character, or by a swap of two neighbours.
bool isSlipFor(std::string_view typed, std::string_view meant);

} // namespace fixpoint
