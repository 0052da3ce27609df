#pragma once

#include "core/ops/rule_context.h"

namespace fixpoint {

/// Computes with elements of one type as the runtime does. What cannot be followed is unknown.
class ElementMath {
public:
    ElementMath(RuleContext& node, DType dtype) : node_(node), dtype_(dtype) {}

    /// An element of another type, as Cast converts it to this one.
    Element converted(const Element& x, DType from) const;
    Element constant(std::int64_t number) const;

    Element negate(const Element& x) const;
    Element absolute(const Element& x) const;
    Element sign(const Element& x) const;
    Element rectify(const Element& x) const;
    Element floor(const Element& x) const;
    Element ceil(const Element& x) const;
    Element round(const Element& x) const;
    Element reciprocal(const Element& x) const;
    Element squareRoot(const Element& x) const;
    Element logicalNot(const Element& x) const;
    Element bitwiseNot(const Element& x) const;

    Element add(const Element& a, const Element& b) const;
    Element subtract(const Element& a, const Element& b) const;
    Element multiply(const Element& a, const Element& b) const;
    /// Integers round towards zero.
    Element divide(const Element& a, const Element& b) const;
    /// Has the sign of `b`.
    Element modulo(const Element& a, const Element& b) const;
    /// Has the sign of `a`.
    Element remainder(const Element& a, const Element& b) const;
    /// The exponent may be of any type.
    Element power(const Element& base, const Element& exponent) const;
    Element minimum(const Element& a, const Element& b) const;
    Element maximum(const Element& a, const Element& b) const;

    Element bitwiseAnd(const Element& a, const Element& b) const;
    Element bitwiseOr(const Element& a, const Element& b) const;
    Element bitwiseXor(const Element& a, const Element& b) const;
    Element shiftLeft(const Element& a, const Element& b) const;
    Element shiftRight(const Element& a, const Element& b) const;

    // These give bools.

    Element isEqual(const Element& a, const Element& b) const;
    Element isAtLeast(const Element& a, const Element& b) const;
    Element isAtMost(const Element& a, const Element& b) const { return isAtLeast(b, a); }
    Element isGreater(const Element& a, const Element& b) const;
    Element isLess(const Element& a, const Element& b) const { return isGreater(b, a); }

    Element select(const Element& condition, const Element& a, const Element& b) const;

private:
    /// Unknown where the type cannot hold it.
    Element integer(Dim value) const;
    Element real(double value) const;
    /// A fraction of two numbers becomes a real.
    Element settled(const Element& fraction, int roundings = 2) const;
    Element extreme(const Element& a, const Element& b, bool greatest) const;
    Dim truncatedQuotient(Dim a, Dim b) const;

    RuleContext& node_;
    DType dtype_;
};

using UnaryMath = Element (ElementMath::*)(const Element&) const;
using BinaryMath = Element (ElementMath::*)(const Element&, const Element&) const;

} // namespace fixpoint
