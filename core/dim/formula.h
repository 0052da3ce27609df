#pragma once

#include "core/dim/dim.h"

#include <array>
#include <compare>

// The canonical form behind Dim, for core/dim alone: a polynomial whose variables are atoms.
// A remainder is held as a - b*(a//b), so that sums with remainders cancel by themselves.

namespace fixpoint {

/// What a polynomial cannot express.
struct Atom {
    enum class Kind { Symbol, Quotient, Min, Max, Broadcast };

    Kind kind = Kind::Symbol;
    Symbol symbol;
    std::vector<Dim> operands;
    std::array<Interval, 2> ranges; ///< by Sizes
    int weight = 1;
    std::size_t hash = 0;

    Interval range(Sizes sizes) const { return ranges[static_cast<std::size_t>(sizes)]; }
};

/// A sorted product of atoms; empty for the constant term.
using Monomial = std::vector<const Atom*>;

struct Term {
    std::int64_t coefficient = 0;
    Monomial factors;

    bool operator==(const Term&) const = default;
};

/// Terms from the highest degree down, so the constant is last.
using Polynomial = std::vector<Term>;

struct Formula {
    Polynomial terms;
    std::array<Interval, 2> ranges; ///< by Sizes
    int weight = 0;
    std::size_t hash = 0;
};

/// These orders follow structure, never addresses, so every run prints the same text.
std::strong_ordering compare(const Atom* a, const Atom* b);
std::strong_ordering compare(Dim a, Dim b);

/// `dim` must be known.
Polynomial termsOf(Dim dim);
/// Sorts the terms, joins like ones and interns the result.
Dim fromTerms(Polynomial terms);
Dim fromAtom(Atom::Kind kind, std::vector<Dim> operands);
/// The atom, where the dim is nothing else.
const Atom* soleAtom(Dim dim);
/// The product of a term's factors and coefficient, without the factor at `position`.
Dim cofactor(const Term& term, std::size_t position);

/// The greatest integer that divides every coefficient, with or without the constant term.
std::int64_t coefficientGcd(const Polynomial& terms, bool withConstant);
std::int64_t constantOf(const Polynomial& terms);
/// The atoms that every term has.
Monomial commonFactors(const Polynomial& terms);
/// Each term divided by `divisor`, which must divide it.
Polynomial dividedBy(Polynomial terms, const Term& divisor);

/// The formula with `replaced` in place of each of its outermost atoms, simplified.
Dim withAtomsReplaced(Dim dim, const std::function<Dim(const Atom&)>& replaced);
/// What an atom of this kind, which is no symbol, makes of two operands.
Dim combined(Atom::Kind kind, Dim a, Dim b);

/// The sum as it stands, without the search for a shorter form that `+` makes.
Dim plainSum(Dim a, Dim b);
/// The multiplier of an atom in `dim`, gathered from the terms that have it.
Dim multiplierOf(Dim dim, const Atom* atom);
/// Shortens a sum by x//(2k) + (x + k)//(2k) == x//k: `n - n//2` is `(n + 1)//2`.
Dim withHalvesJoined(Dim sum);

/// a / b as a polynomial, where there is no remainder.
std::optional<Dim> exactQuotient(Dim a, Dim b);

struct Fraction {
    Dim numerator;
    Dim denominator;
};

/// The same ratio without the factors that both sides are seen to share.
Fraction reduced(Fraction fraction);

} // namespace fixpoint
