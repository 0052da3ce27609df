#pragma once

#include "core/dim/dim.h"

namespace fixpoint {

/// A statement about two sizes.
struct Condition {
    enum class Relation {
        Equal,
        AtLeast,       ///< left >= right
        Divisible,     ///< left is a multiple of right
        Broadcastable, ///< equal, or either is 1
        Stretchable,   ///< equal, or left is 1
    };

    Relation relation = Relation::Equal;
    Dim left;
    Dim right;

    bool operator==(const Condition&) const = default;
};

inline Condition equal(Dim a, Dim b)
{
    return {Condition::Relation::Equal, a, b};
}

inline Condition atLeast(Dim a, Dim b)
{
    return {Condition::Relation::AtLeast, a, b};
}

inline Condition divisible(Dim a, Dim by)
{
    return {Condition::Relation::Divisible, a, by};
}

inline Condition broadcastable(Dim a, Dim b)
{
    return {Condition::Relation::Broadcastable, a, b};
}

inline Condition stretchable(Dim from, Dim to)
{
    return {Condition::Relation::Stretchable, from, to};
}

/// Whether the condition holds for all such sizes. False means "not shown", never "shown false".
bool proves(const Condition& condition, Sizes sizes = Sizes::Any);
/// Whether it fails for all such sizes, in the same sense.
bool refutes(const Condition& condition, Sizes sizes = Sizes::Any);

/// The simplest condition that says the same of non-empty sizes: `8*B*S == 56*B` is `S == 7`.
Condition normalized(const Condition& condition);

/// The dim without the operands of its mins and maxes that cannot win where `bound`, an AtLeast,
/// holds: under `P + S <= 16`, `min(S, 16 - P)` is `S`.
Dim simplifiedUnder(const Condition& bound, Dim dim);

Condition substitute(const Condition& condition, const Substitution& replacement);
std::vector<const Symbol*> symbolsOf(const Condition& condition);

/// As a formula: `C % 4 == 0`.
std::string toString(const Condition& condition);

} // namespace fixpoint
