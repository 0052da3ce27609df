#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace fixpoint {

constexpr std::size_t mixHash(std::size_t seed, std::size_t value)
{
    const std::size_t product = (seed ^ value) * 0x9e3779b97f4a7c15ULL;
    return product ^ (product >> 29U);
}

struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const
    {
        return std::hash<std::string_view>{}(text);
    }
};

/// A map that is searched by string_view, with no copy of the key.
template <class Value>
using TextMap = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

} // namespace fixpoint
