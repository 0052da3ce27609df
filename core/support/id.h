#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace fixpoint {

/// A position in one kind of table. The default id refers to nothing.
template <class Tag>
struct Id {
    static constexpr std::uint32_t none = UINT32_MAX;
    std::uint32_t index = none;

    constexpr Id() = default;
    constexpr explicit Id(std::size_t position) : index(static_cast<std::uint32_t>(position)) {}

    constexpr explicit operator bool() const { return index != none; }
    constexpr auto operator<=>(const Id&) const = default;
};

} // namespace fixpoint

template <class Tag>
struct std::hash<fixpoint::Id<Tag>> { // NOLINT(bugprone-std-namespace-modification)
    std::size_t operator()(fixpoint::Id<Tag> id) const noexcept { return id.index; }
};
