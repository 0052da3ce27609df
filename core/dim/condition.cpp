#include "core/dim/condition.h"

#include "core/dim/formula.h"
#include "core/dim/printer.h"
#include "core/dim/sign.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace fixpoint {
namespace {

using Relation = Condition::Relation;

bool provesAtLeast(Dim a, Dim b, Sizes sizes)
{
    return a == b || a.range(sizes).low >= b.range(sizes).high || isNonNegative(a - b, sizes);
}

/// `dim` without the factors that are never 0, so that it is 0 exactly where `dim` is.
Dim withoutPositiveFactors(Dim dim, Sizes sizes)
{
    if (!dim.formula())
        return dim;
    const Polynomial& terms = dim.formula()->terms;
    Monomial common = commonFactors(terms);
    std::erase_if(common, [&](const Atom* atom) { return atom->range(sizes).low < 1; });
    return fromTerms(dividedBy(terms, {coefficientGcd(terms, true), common}));
}

/// Whether `dim` leaves a remainder by `modulus` whatever its symbols are; 0 asks "is never 0".
bool alwaysLeavesRemainder(Dim dim, std::int64_t modulus)
{
    if (!dim.isKnown() || modulus == INT64_MIN)
        return false;
    const Polynomial terms = termsOf(dim);
    const std::int64_t step = std::gcd(coefficientGcd(terms, false), modulus);
    return step == 0 ? constantOf(terms) != 0 : constantOf(terms) % step != 0;
}

bool isNeverZero(Dim dim, Sizes sizes)
{
    const Dim core = withoutPositiveFactors(dim, sizes);
    return alwaysLeavesRemainder(core, 0) || isNonNegative(core - 1, sizes) ||
           isNonNegative(-core - 1, sizes);
}

/// Cancels what two sizes share, where that cannot be 0.
Fraction cancelled(Dim a, Dim b, Sizes sizes)
{
    const bool hasNoZero = provesAtLeast(a, 1, sizes) || provesAtLeast(b, 1, sizes);
    return hasNoZero ? reduced({a, b}) : Fraction{a, b};
}

bool refutesEqual(Dim a, Dim b, Sizes sizes)
{
    const auto [left, right] = cancelled(a, b, sizes);
    return isNeverZero(left - right, sizes);
}

bool refutesDivisible(Dim a, Dim b, Sizes sizes)
{
    if (b == 0)
        return isNeverZero(a, sizes);
    const auto [left, right] = cancelled(a, b, sizes);
    if (const auto modulus = right.number(); modulus && alwaysLeavesRemainder(left, *modulus))
        return true;
    return provesAtLeast(left, 1, sizes) && provesAtLeast(right, left + 1, sizes);
}

/// Sets the positive terms of `difference` against the negative ones.
Condition balanced(Relation relation, Dim difference)
{
    Polynomial positive = termsOf(difference);
    std::erase_if(positive, [](const Term& term) { return term.coefficient < 0; });
    Dim left = fromTerms(std::move(positive));
    Dim right = left - difference;
    if (relation == Relation::Equal &&
        (left.isNumber() || (!right.isNumber() && right.weight() < left.weight())))
        std::swap(left, right);
    return {relation, left, right};
}

/// `a == min(a, b)` says `b >= a`, and `a == 2*(a//2)` says that `a` is even.
std::optional<Condition> recognizeEquality(Dim a, Dim b)
{
    const Atom* atom = soleAtom(b);
    if (atom && atom->operands.size() == 2 && std::ranges::contains(atom->operands, a)) {
        const Dim other = atom->operands[atom->operands[0] == a ? 1 : 0];
        if (atom->kind == Atom::Kind::Min)
            return atLeast(other, a);
        if (atom->kind == Atom::Kind::Max)
            return atLeast(a, other);
        if (atom->kind == Atom::Kind::Broadcast)
            return stretchable(other, a);
    }
    if (b.formula() && b.formula()->terms.size() == 1) {
        const std::int64_t step = b.formula()->terms[0].coefficient;
        if (step > 1 && (b == a / step * step || b == ceilDiv(a, step) * step))
            return divisible(a, step);
    }
    return std::nullopt;
}

Condition normalizedEquality(Dim a, Dim b)
{
    const auto [left, right] = cancelled(a, b, Sizes::NonEmpty);
    const Dim difference = withoutPositiveFactors(left - right, Sizes::NonEmpty);
    if (!difference.isKnown())
        return equal(a, b);
    const Condition plain = balanced(Relation::Equal, difference);
    if (const auto known = recognizeEquality(plain.left, plain.right))
        return normalized(*known);
    if (const auto known = recognizeEquality(plain.right, plain.left))
        return normalized(*known);
    return plain;
}

/// `max(x, 0)` reaches a bound of 1 exactly where `x` does.
Dim unclamped(Dim dim, Dim bound)
{
    const Atom* atom = soleAtom(dim);
    if (!atom || atom->kind != Atom::Kind::Max || atom->operands.size() != 2)
        return dim;
    for (const std::size_t side : {0UZ, 1UZ}) {
        if (refutes(atLeast(atom->operands[side], bound)))
            return atom->operands[1 - side];
    }
    return dim;
}

/// Whether a size that broadcasts against `other` can only be 1 where `other` is 1 too.
bool isOneOnlyWith(Dim size, Dim other)
{
    return refutesEqual(size, 1, Sizes::NonEmpty) ||
           (provesAtLeast(size, min(other, 2), Sizes::NonEmpty) &&
            provesAtLeast(other, 1, Sizes::NonEmpty));
}

/// `x` fits `min(x, 512)` only where the two are equal, since either is 1 only if both are.
std::optional<Condition> fitWithOwnCut(Dim a, Dim b)
{
    for (const auto& [whole, cut] : {std::pair(a, b), std::pair(b, a)}) {
        const Atom* atom = soleAtom(cut);
        if (!atom || atom->kind != Atom::Kind::Min || atom->operands.size() != 2 ||
            !std::ranges::contains(atom->operands, whole))
            continue;
        const Dim limit = atom->operands[atom->operands[0] == whole ? 1 : 0];
        if (limit.range().low >= 2)
            return normalized(atLeast(limit, whole));
    }
    return std::nullopt;
}

} // namespace

bool proves(const Condition& condition, Sizes sizes)
{
    const auto [relation, a, b] = condition;
    if (relation == Relation::Broadcastable && (a == 1 || b == 1))
        return true;
    if ((relation == Relation::Stretchable && a == 1) ||
        (relation == Relation::Divisible && b == 1))
        return true;
    if (!a.isKnown() || !b.isKnown())
        return false;
    switch (relation) {
    case Relation::AtLeast:
        return provesAtLeast(a, b, sizes);
    case Relation::Divisible:
        return a == 0 || exactQuotient(a, b).has_value();
    case Relation::Equal:
    case Relation::Broadcastable:
    case Relation::Stretchable:
        return provesAtLeast(a, b, sizes) && provesAtLeast(b, a, sizes);
    }
    std::unreachable();
}

bool refutes(const Condition& condition, Sizes sizes)
{
    const auto [relation, a, b] = condition;
    if (!a.isKnown() || !b.isKnown())
        return false;
    switch (relation) {
    case Relation::Equal:
        return refutesEqual(a, b, sizes);
    case Relation::AtLeast:
        return a.range(sizes).high < b.range(sizes).low || isNonNegative(b - a - 1, sizes);
    case Relation::Divisible:
        return refutesDivisible(a, b, sizes);
    case Relation::Broadcastable:
        return refutesEqual(a, 1, sizes) && refutesEqual(b, 1, sizes) && refutesEqual(a, b, sizes);
    case Relation::Stretchable:
        return refutesEqual(a, 1, sizes) && refutesEqual(a, b, sizes);
    }
    std::unreachable();
}

Condition normalized(const Condition& condition)
{
    const auto [relation, a, b] = condition;
    if (!(a - b).isKnown())
        return condition;
    switch (relation) {
    case Relation::Equal:
        return normalizedEquality(a, b);
    case Relation::AtLeast:
        return balanced(relation, withoutPositiveFactors(unclamped(a, b) - b, Sizes::NonEmpty));
    case Relation::Divisible: {
        const auto [left, right] = cancelled(a, b, Sizes::NonEmpty);
        // What remains of the coefficient shares no factor with a numeric divisor.
        if (right.isNumber() && left.formula())
            return divisible(left / coefficientGcd(left.formula()->terms, true), right);
        return divisible(left, right);
    }
    case Relation::Broadcastable:
        if (const auto bound = fitWithOwnCut(a, b))
            return *bound;
        if (isOneOnlyWith(b, a))
            return normalized(stretchable(a, b));
        return isOneOnlyWith(a, b) ? normalized(stretchable(b, a)) : condition;
    case Relation::Stretchable:
        if (const auto bound = fitWithOwnCut(a, b))
            return *bound;
        return b == 1 || isOneOnlyWith(a, b) ? normalizedEquality(a, b) : condition;
    }
    std::unreachable();
}

Dim simplifiedUnder(const Condition& bound, Dim dim)
{
    const Dim slack = bound.left - bound.right;
    const auto chosen = [&](Atom::Kind kind, Dim a, Dim b) {
        const bool isExtreme = kind == Atom::Kind::Min || kind == Atom::Kind::Max;
        if (isExtreme && proves(atLeast(a - b, slack)))
            return kind == Atom::Kind::Max ? a : b;
        if (isExtreme && proves(atLeast(b - a, slack)))
            return kind == Atom::Kind::Max ? b : a;
        return combined(kind, a, b);
    };
    return withAtomsReplaced(dim, [&](const Atom& atom) {
        if (atom.kind == Atom::Kind::Symbol)
            return Dim(atom.symbol);
        Dim result = simplifiedUnder(bound, atom.operands[0]);
        for (const Dim operand : std::span(atom.operands).subspan(1))
            result = chosen(atom.kind, result, simplifiedUnder(bound, operand));
        return result;
    });
}

Condition substitute(const Condition& condition, const Substitution& replacement)
{
    return {condition.relation, substitute(condition.left, replacement),
            substitute(condition.right, replacement)};
}

std::vector<const Symbol*> symbolsOf(const Condition& condition)
{
    std::vector<const Symbol*> symbols = symbolsOf(condition.left);
    for (const Symbol* symbol : symbolsOf(condition.right)) {
        if (!std::ranges::contains(symbols, symbol))
            symbols.push_back(symbol);
    }
    return symbols;
}

std::string toString(const Condition& condition)
{
    const auto [relation, a, b] = condition;
    switch (relation) {
    case Relation::Equal:
        return fmt::format("{} == {}", a, b);
    case Relation::AtLeast:
        return a.isNumber() ? fmt::format("{} <= {}", b, a) : fmt::format("{} >= {}", a, b);
    case Relation::Divisible:
        return fmt::format("{} % {} == 0", asOperand(a), asOperand(b));
    case Relation::Broadcastable:
        return fmt::format("{} broadcasts with {}", a, b);
    case Relation::Stretchable:
        return fmt::format("{} in (1, {})", a, b);
    }
    std::unreachable();
}

} // namespace fixpoint
