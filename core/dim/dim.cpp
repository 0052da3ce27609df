#include "core/dim/dim.h"

#include "core/dim/condition.h"
#include "core/dim/formula.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// The operands of a dim that is a min, max or broadcast of this kind, or else the dim itself.
std::vector<Dim> operandsOf(Atom::Kind kind, Dim dim)
{
    const Atom* atom = soleAtom(dim);
    return atom && atom->kind == kind ? atom->operands : std::vector{dim};
}

/// Joins `a` and `b`, and leaves out each operand that another one makes needless.
Dim selection(Atom::Kind kind, Dim a, Dim b, bool (*absorbs)(Dim kept, Dim dropped))
{
    if (!a.isKnown() || !b.isKnown())
        return Dim::unknown();
    if (a == b || absorbs(a, b))
        return a;
    if (absorbs(b, a))
        return b;
    const std::vector<Dim> left = operandsOf(kind, a);
    const std::vector<Dim> right = operandsOf(kind, b);
    std::vector<Dim> operands;
    std::ranges::set_union(left, right, std::back_inserter(operands),
                           [](Dim x, Dim y) { return std::is_lt(compare(x, y)); });
    for (std::size_t position = operands.size(); position-- > 0;) {
        const Dim candidate = operands[position];
        const auto makesItNeedless = [&](Dim other) {
            return other != candidate && absorbs(other, candidate) &&
                   std::ranges::contains(operands, other);
        };
        // The operands of one side were compared with each other when it was built.
        if (std::ranges::any_of(std::ranges::contains(right, candidate) ? left : right,
                                makesItNeedless))
            std::erase(operands, candidate);
    }
    return operands.size() == 1 ? operands[0] : fromAtom(kind, std::move(operands));
}

bool absorbsInBroadcast(Dim kept, Dim dropped)
{
    // Two names have nothing in common, so there is nothing to prove.
    if (kept.symbol() && dropped.symbol())
        return !kept.range().contains(1);
    // Sizes are never negative, so a size and its clamped form are the same.
    if (dropped == 1 || refutes(equal(kept, 1)) || dropped == max(kept, 0))
        return true;
    // The greater size wins, unless it is 1 and the other is 0.
    return proves(atLeast(kept, dropped)) && proves(atLeast(dropped, min(kept, 1)));
}

/// Shortens a sum by min(a, b) + max(a + c, b + c) == a + b + c, as where a cut axis is rejoined.
Dim withExtremesJoined(Dim sum)
{
    const auto pairIn = [](const Term& term, Atom::Kind kind) {
        const bool isPair = term.factors.size() == 1 && term.factors[0]->kind == kind &&
                            term.factors[0]->operands.size() == 2;
        return isPair ? &term.factors[0]->operands : nullptr;
    };
    if (!sum.formula())
        return sum;
    for (const Term& lesser : sum.formula()->terms) {
        const auto* low = pairIn(lesser, Atom::Kind::Min);
        if (!low)
            continue;
        for (const Term& greater : sum.formula()->terms) {
            const auto* high = pairIn(greater, Atom::Kind::Max);
            if (!high || greater.coefficient != lesser.coefficient)
                continue;
            for (const std::size_t side : {0UZ, 1UZ}) {
                const Dim both = plainSum(low->front(), (*high)[side]);
                if (both.isKnown() && both == plainSum(low->back(), (*high)[1 - side]))
                    return plainSum(sum, -fromTerms({lesser, greater})) + both * lesser.coefficient;
            }
        }
    }
    return sum;
}

/// Beside `other` in a max, max(x, c)//k is x//k where `other` is at least c//k. Each pooling
/// would nest one more max otherwise.
Dim withoutCoveredBound(Dim dim, Dim other)
{
    const Atom* quotient = soleAtom(dim);
    if (!quotient || quotient->kind != Atom::Kind::Quotient)
        return dim;
    const Dim divisor = quotient->operands[1];
    std::vector<Dim> operands = operandsOf(Atom::Kind::Max, quotient->operands[0]);
    if (operands.size() != 2 || divisor.number().value_or(0) <= 0)
        return dim;
    std::erase_if(operands, [&](Dim each) { return proves(atLeast(other, each / divisor)); });
    return operands.size() == 1 ? operands[0] / divisor : dim;
}

Dim substituteAtom(const Atom& atom, const Substitution& replacement)
{
    if (atom.kind == Atom::Kind::Symbol) {
        const std::optional<Dim> size = replacement(atom.symbol);
        return size ? *size / atom.symbol.divisor : Dim(atom.symbol);
    }
    Dim result = substitute(atom.operands[0], replacement);
    for (const Dim operand : std::span(atom.operands).subspan(1))
        result = combined(atom.kind, result, substitute(operand, replacement));
    return result;
}

void collectSymbols(Dim dim, std::vector<const Symbol*>& symbols)
{
    if (!dim.formula())
        return;
    for (const Term& term : dim.formula()->terms) {
        for (const Atom* atom : term.factors) {
            if (atom->kind == Atom::Kind::Symbol && !std::ranges::contains(symbols, &atom->symbol))
                symbols.push_back(&atom->symbol);
            for (const Dim operand : atom->operands)
                collectSymbols(operand, symbols);
        }
    }
}

} // namespace

const Symbol* Dim::symbol() const
{
    const Atom* atom = soleAtom(*this);
    return atom && atom->kind == Atom::Kind::Symbol ? &atom->symbol : nullptr;
}

Interval Dim::range(Sizes sizes) const
{
    if (formula_)
        return formula_->ranges[static_cast<std::size_t>(sizes)];
    return known_ ? Interval{number_, number_} : Interval{};
}

int Dim::weight() const
{
    return formula_ ? formula_->weight : 0;
}

std::size_t Dim::hash() const
{
    return formula_ ? formula_->hash : static_cast<std::size_t>(number_) * 2 + (known_ ? 1 : 0);
}

Dim operator+(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown())
        return Dim::unknown();
    if (a.isNumber() && b.isNumber()) {
        std::int64_t sum = 0;
        return __builtin_add_overflow(*a.number(), *b.number(), &sum) ? Dim::unknown() : sum;
    }
    if (a == 0 || b == 0)
        return a == 0 ? b : a;
    const Dim sum = plainSum(a, b);
    return a.isNumber() || b.isNumber() ? sum : withExtremesJoined(withHalvesJoined(sum));
}

Dim operator-(Dim a)
{
    return a * -1;
}

Dim operator-(Dim a, Dim b)
{
    return a.isKnown() && a == b ? Dim(0) : a + -b;
}

Dim operator*(Dim a, Dim b)
{
    if (a == 0 || b == 0)
        return 0;
    if (!a.isKnown() || !b.isKnown())
        return Dim::unknown();
    if (a == 1 || b == 1)
        return a == 1 ? b : a;
    Polynomial terms;
    for (const Term& left : termsOf(a)) {
        for (Term term : termsOf(b)) {
            if (__builtin_mul_overflow(left.coefficient, term.coefficient, &term.coefficient))
                return Dim::unknown();
            term.factors.append_range(left.factors);
            terms.push_back(std::move(term));
        }
    }
    return fromTerms(std::move(terms));
}

Dim min(Dim a, Dim b)
{
    return selection(Atom::Kind::Min, a, b,
                     [](Dim kept, Dim dropped) { return proves(atLeast(dropped, kept)); });
}

Dim max(Dim a, Dim b)
{
    a = withoutCoveredBound(a, b);
    b = withoutCoveredBound(b, a);
    return selection(Atom::Kind::Max, a, b,
                     [](Dim kept, Dim dropped) { return proves(atLeast(kept, dropped)); });
}

Dim broadcast(Dim a, Dim b)
{
    // An unknown size must be 1 or agree with a known one that cannot be 1.
    if (a.isKnown() != b.isKnown()) {
        const Dim known = a.isKnown() ? a : b;
        return refutes(equal(known, 1)) ? known : Dim::unknown();
    }
    if (b.isNumber() && b != 1)
        return b;
    if (b.weight() < a.weight())
        std::swap(a, b);
    return selection(Atom::Kind::Broadcast, a, b, absorbsInBroadcast);
}

bool hasBroadcast(Dim dim)
{
    const auto isOrHolds = [](const Atom* atom) {
        return atom->kind == Atom::Kind::Broadcast ||
               std::ranges::any_of(atom->operands, hasBroadcast);
    };
    return dim.formula() && std::ranges::any_of(dim.formula()->terms, [&](const Term& term) {
               return std::ranges::any_of(term.factors, isOrHolds);
           });
}

Dim product(std::span<const Dim> factors)
{
    return std::ranges::fold_left(factors, Dim(1), std::multiplies{});
}

std::vector<const Symbol*> symbolsOf(Dim dim)
{
    std::vector<const Symbol*> symbols;
    collectSymbols(dim, symbols);
    return symbols;
}

Dim substitute(Dim dim, const Substitution& replacement)
{
    return withAtomsReplaced(dim,
                             [&](const Atom& atom) { return substituteAtom(atom, replacement); });
}

Dim combined(Atom::Kind kind, Dim a, Dim b)
{
    if (kind == Atom::Kind::Quotient)
        return a / b;
    if (kind == Atom::Kind::Broadcast)
        return broadcast(a, b);
    return kind == Atom::Kind::Min ? min(a, b) : max(a, b);
}

Dim withAtomsReplaced(Dim dim, const std::function<Dim(const Atom&)>& replaced)
{
    if (!dim.formula())
        return dim;
    Dim sum = 0;
    for (const Term& term : dim.formula()->terms) {
        Dim value = term.coefficient;
        for (const Atom* atom : term.factors)
            value = value * replaced(*atom);
        sum = sum + value;
    }
    return sum;
}

} // namespace fixpoint
