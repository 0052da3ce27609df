#pragma once

#include "core/ops/rule_context.h"

// Floats that depend on sizes, held as fractions whose denominator is never negative.
//
// They hold up to a size that `withinFloat32` states. Below it, a `rounded` one is exact wherever
// its fraction is a short binary number, and otherwise
// lies between the same two whole numbers as the fraction: so its floor and ceiling are those of
// the fraction. An operation that could break this gives an unknown element.

namespace fixpoint::floats {

/// The value of an element that is the same in every run.
std::optional<double> numberOf(const Element& element);

/// The element as a fraction; unknown for a number that is no short binary one.
Element asFraction(const Element& element);

Element sum(const Element& a, const Element& b);
Element product(const Element& a, const Element& b, DType dtype);
Element quotient(const Element& a, const Element& b, DType dtype);
Element squareRoot(const Element& element);

/// The fraction, once the node has stated the sizes up to which float32 follows it; unknown if
/// there are none. `roundings` is how many times it may have been rounded by half a last place.
Element withinFloat32(RuleContext& node, const Element& fraction, int roundings = 2);

/// Two integers that compare as the elements do, over one denominator.
struct Comparable {
    Dim left;
    Dim right;
    Dim denominator = 1;
};
Comparable comparable(const Element& a, const Element& b);

/// The fraction in its lowest terms.
Element fraction(Dim numerator, Dim denominator, bool rounded);

} // namespace fixpoint::floats
