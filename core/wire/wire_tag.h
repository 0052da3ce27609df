#pragma once

#include <cstdint>

namespace fixpoint {

enum class WireType : std::uint8_t { Varint, Fixed64, Delimited, GroupStart, GroupEnd, Fixed32 };

/// A field's number with its wire type. So a known number with another wire type is an unknown
/// field, as it is to protobuf.
using WireTag = std::uint32_t;

constexpr WireTag wireTag(std::uint32_t number, WireType type)
{
    return number << 3U | static_cast<std::uint32_t>(type);
}

constexpr WireType wireTypeOf(WireTag tag)
{
    return static_cast<WireType>(tag & 7U);
}

constexpr WireTag varintTag(std::uint32_t number)
{
    return wireTag(number, WireType::Varint);
}

constexpr WireTag delimitedTag(std::uint32_t number)
{
    return wireTag(number, WireType::Delimited);
}

/// The tag of a repeated number whose elements are packed into one field.
constexpr WireTag packed(WireTag tag)
{
    return delimitedTag(tag >> 3U);
}

} // namespace fixpoint
