#pragma once

#include "core/infer/places.h"

#include <string_view>

namespace fixpoint {

/// How generated code would hold a value. Sequences, maps and optionals have None.
enum class Kind : std::uint8_t { None, Tensor, ScalarTensor, Shape, ScalarNative };

constexpr bool isOnHost(Kind kind)
{
    return kind == Kind::Shape || kind == Kind::ScalarNative;
}

enum class Fate : std::uint8_t {
    Lifted,
    Granted,
    IgnoredGraphInput,
    IgnoredType,
    IgnoredComputed,
};

/// A node asking for one of its inputs in a host kind.
struct Preference {
    SiteId site;
    std::uint32_t input = 0;
    SlotId slot;
    Kind kind = Kind::None;
    Fate fate = Fate::Granted;
    /// In which it was collected. It takes effect in the next.
    std::uint32_t iteration = 0;

    bool operator==(const Preference&) const = default;
};

/// A device value that the host has to wait for.
struct ReadBack {
    enum class Reason : std::uint8_t { Parameter, Control, HostOutput };

    SlotId slot;
    /// The first node that needs it.
    SiteId site;
    Reason reason = Reason::Parameter;

    bool operator==(const ReadBack&) const = default;
};

Kind deviceKind(const Type& type);
/// The device kind where the type fits no host kind.
Kind hostKind(const Type& type);

std::string_view toString(Kind kind);
/// "lifted", "granted" or "ignored".
std::string_view toString(Fate fate);
/// Why a preference met its fate, as a clause.
std::string_view explanationOf(Fate fate);
std::string_view explanationOf(ReadBack::Reason reason);

} // namespace fixpoint
