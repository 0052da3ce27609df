#pragma once

#include <span>
#include <string>
#include <vector>

// NumPy gives each string of an array the same room, and fills it up with zeros.

namespace fixpoint {

struct NpyStrings {
    /// 'U' for UTF-32, or 'S' for bytes.
    char kind = 'U';
    /// In characters.
    std::size_t length = 1;
    std::string data;

    std::size_t bytesEach() const { return kind == 'U' ? 4 * length : length; }
};

/// As bytes, where one of them is not UTF-8.
NpyStrings packedStrings(std::span<const std::string> strings);
/// In UTF-8. Throws a Refusal for a character that Unicode does not have.
std::vector<std::string> unpackedStrings(const NpyStrings& packed);

} // namespace fixpoint
