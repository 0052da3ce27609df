#include "core/dim/formula.h"

#include "core/support/hash.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <unordered_set>

namespace fixpoint {
namespace {

/// A longer formula helps no reader, and would let a model make inference arbitrarily slow.
constexpr int maxWeight = 600;

struct StoredHash {
    std::size_t operator()(const auto& item) const { return item.hash; }
};

struct SameStructure {
    bool operator()(const Formula& a, const Formula& b) const { return a.terms == b.terms; }
    bool operator()(const Atom& a, const Atom& b) const
    {
        return a.kind == b.kind && a.symbol == b.symbol && a.operands == b.operands;
    }
};

template <class Item>
const Item* intern(Item item)
{
    static std::mutex mutex;
    // Never destroyed: a worker thread may still hold dims while the program exits.
    static auto& items = *new std::unordered_set<Item, StoredHash, SameStructure>;
    const std::scoped_lock lock(mutex);
    return &*items.insert(std::move(item)).first;
}

std::strong_ordering compareMonomials(const Monomial& a, const Monomial& b)
{
    if (a.size() != b.size())
        return b.size() <=> a.size();
    return std::lexicographical_compare_three_way(
        a.begin(), a.end(), b.begin(), b.end(),
        [](const Atom* x, const Atom* y) { return compare(x, y); });
}

bool atomLess(const Atom* a, const Atom* b)
{
    return std::is_lt(compare(a, b));
}

Interval atomRange(const Atom& atom, Sizes sizes)
{
    if (atom.kind == Atom::Kind::Symbol) {
        Interval range = atom.symbol.range;
        if (sizes == Sizes::NonEmpty && !atom.symbol.mayBeEmpty && range.low == 0)
            range.low = 1;
        return range;
    }
    Interval range = atom.operands[0].range(sizes);
    for (const Dim operand : std::span(atom.operands).subspan(1)) {
        const Interval next = operand.range(sizes);
        const auto [lesserLow, greaterLow] = std::minmax({range.low, next.low});
        const auto [lesserHigh, greaterHigh] = std::minmax({range.high, next.high});
        if (atom.kind == Atom::Kind::Quotient)
            range = floorDiv(range, next);
        else if (atom.kind == Atom::Kind::Min)
            range = {lesserLow, lesserHigh};
        else if (atom.kind == Atom::Kind::Max)
            range = {greaterLow, greaterHigh};
        else
            range = {lesserLow >= 1 ? greaterLow : 0, greaterHigh};
    }
    return range;
}

Dim internAtom(Atom atom)
{
    atom.hash = mixHash(static_cast<std::size_t>(atom.kind), TextHash{}(atom.symbol.name));
    for (const Dim operand : atom.operands) {
        atom.hash = mixHash(atom.hash, operand.hash());
        atom.weight += operand.weight();
    }
    if (atom.weight > maxWeight)
        return Dim::unknown();
    atom.ranges = {atomRange(atom, Sizes::Any), atomRange(atom, Sizes::NonEmpty)};
    if (const Interval range = atom.range(Sizes::Any); range.low == range.high)
        return range.low;
    return fromTerms({{1, {intern(std::move(atom))}}});
}

Interval polynomialRange(const Polynomial& terms, Sizes sizes)
{
    Interval sum{0, 0};
    for (const Term& term : terms) {
        Interval range{term.coefficient, term.coefficient};
        for (const Atom* factor : term.factors)
            range = range * factor->range(sizes);
        sum = sum + range;
    }
    return sum;
}

} // namespace

Dim::Dim(const Symbol& symbol) : Dim(internAtom({.symbol = symbol})) {}

std::strong_ordering compare(const Atom* a, const Atom* b)
{
    if (a == b)
        return std::strong_ordering::equal;
    const auto key = [](const Atom* atom) {
        const Symbol& symbol = atom->symbol;
        return std::tie(atom->kind, symbol.name, symbol.divisor, symbol.range.low,
                        symbol.range.high, symbol.mayBeEmpty);
    };
    if (const auto order = key(a) <=> key(b); std::is_neq(order))
        return order;
    return std::lexicographical_compare_three_way(a->operands.begin(), a->operands.end(),
                                                  b->operands.begin(), b->operands.end(),
                                                  [](Dim x, Dim y) { return compare(x, y); });
}

std::strong_ordering compare(Dim a, Dim b)
{
    if (a.formula() == b.formula())
        return a.number() <=> b.number();
    if (!a.formula() || !b.formula())
        return a.isNumber() <=> b.isNumber();
    const Polynomial& left = a.formula()->terms;
    const Polynomial& right = b.formula()->terms;
    return std::lexicographical_compare_three_way(
        left.begin(), left.end(), right.begin(), right.end(), [](const Term& x, const Term& y) {
            const auto order = compareMonomials(x.factors, y.factors);
            return std::is_neq(order) ? order : x.coefficient <=> y.coefficient;
        });
}

Polynomial termsOf(Dim dim)
{
    if (dim.formula())
        return dim.formula()->terms;
    return dim == 0 ? Polynomial{} : Polynomial{{*dim.number(), {}}};
}

Dim fromTerms(Polynomial terms)
{
    for (Term& term : terms)
        std::ranges::sort(term.factors, atomLess);
    std::ranges::sort(terms, [](const Term& a, const Term& b) {
        return std::is_lt(compareMonomials(a.factors, b.factors));
    });

    Formula formula;
    for (Term& term : terms) {
        if (formula.terms.empty() || formula.terms.back().factors != term.factors) {
            formula.terms.push_back(std::move(term));
            continue;
        }
        std::int64_t& sum = formula.terms.back().coefficient;
        if (__builtin_add_overflow(sum, term.coefficient, &sum))
            return Dim::unknown();
    }
    std::erase_if(formula.terms, [](const Term& term) { return term.coefficient == 0; });
    if (formula.terms.empty() || formula.terms[0].factors.empty())
        return constantOf(formula.terms);

    for (const Term& term : formula.terms) {
        // Without INT64_MIN, every coefficient can be negated.
        if (term.coefficient == INT64_MIN)
            return Dim::unknown();
        formula.hash = mixHash(formula.hash, static_cast<std::size_t>(term.coefficient));
        formula.weight += term.coefficient != 1 || term.factors.empty() ? 1 : 0;
        for (const Atom* factor : term.factors) {
            formula.hash = mixHash(formula.hash, factor->hash);
            formula.weight += factor->weight;
        }
    }
    if (formula.weight > maxWeight)
        return Dim::unknown();
    formula.ranges = {polynomialRange(formula.terms, Sizes::Any),
                      polynomialRange(formula.terms, Sizes::NonEmpty)};
    return Dim(*intern(std::move(formula)));
}

Dim fromAtom(Atom::Kind kind, std::vector<Dim> operands)
{
    if (!std::ranges::all_of(operands, &Dim::isKnown))
        return Dim::unknown();
    return internAtom({.kind = kind, .operands = std::move(operands)});
}

const Atom* soleAtom(Dim dim)
{
    if (!dim.formula() || dim.formula()->terms.size() != 1)
        return nullptr;
    const Term& term = dim.formula()->terms[0];
    return term.coefficient == 1 && term.factors.size() == 1 ? term.factors[0] : nullptr;
}

Dim cofactor(const Term& term, std::size_t position)
{
    Term rest = term;
    rest.factors.erase(rest.factors.begin() + static_cast<std::ptrdiff_t>(position));
    return fromTerms({std::move(rest)});
}

Dim plainSum(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown())
        return Dim::unknown();
    Polynomial terms = termsOf(a);
    terms.append_range(termsOf(b));
    return fromTerms(std::move(terms));
}

Dim multiplierOf(Dim dim, const Atom* atom)
{
    Dim sum = 0;
    for (const Term& term : termsOf(dim)) {
        if (const auto found = std::ranges::find(term.factors, atom); found != term.factors.end())
            sum = plainSum(sum, cofactor(term, std::size_t(found - term.factors.begin())));
    }
    return sum;
}

std::int64_t coefficientGcd(const Polynomial& terms, bool withConstant)
{
    std::int64_t divisor = 0;
    for (const Term& term : terms) {
        if (withConstant || !term.factors.empty())
            divisor = term.coefficient == INT64_MIN ? 1 : std::gcd(divisor, term.coefficient);
    }
    return divisor;
}

std::int64_t constantOf(const Polynomial& terms)
{
    return !terms.empty() && terms.back().factors.empty() ? terms.back().coefficient : 0;
}

Monomial commonFactors(const Polynomial& terms)
{
    Monomial common = terms.empty() ? Monomial{} : terms[0].factors;
    for (const Term& term : terms) {
        Monomial shared;
        std::ranges::set_intersection(common, term.factors, std::back_inserter(shared), atomLess);
        common = std::move(shared);
    }
    return common;
}

Polynomial dividedBy(Polynomial terms, const Term& divisor)
{
    for (Term& term : terms) {
        Monomial rest;
        std::ranges::set_difference(term.factors, divisor.factors, std::back_inserter(rest),
                                    atomLess);
        term = {term.coefficient / divisor.coefficient, std::move(rest)};
    }
    return terms;
}

std::optional<Dim> exactQuotient(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown() || b == 0 || a == INT64_MIN)
        return std::nullopt;
    const Term divisor = termsOf(b)[0];
    Dim quotient = 0;
    // Each step removes the leading term, and leaves only lesser ones.
    while (a != 0) {
        if (!a.isKnown() || !quotient.isKnown() || a == INT64_MIN)
            return std::nullopt;
        const Term leading = termsOf(a)[0];
        if (leading.coefficient % divisor.coefficient != 0 ||
            !std::ranges::includes(leading.factors, divisor.factors, atomLess))
            return std::nullopt;
        const Dim step = fromTerms(dividedBy({leading}, divisor));
        quotient = plainSum(quotient, step);
        a = plainSum(a, -step * b);
    }
    return quotient;
}

Fraction reduced(Fraction fraction)
{
    auto& [numerator, denominator] = fraction;
    if (!numerator.isKnown() || !denominator.isKnown() || numerator == 0 || denominator == 0)
        return fraction;
    Polynomial both = termsOf(numerator);
    both.append_range(termsOf(denominator));
    const Term common{coefficientGcd(both, true), commonFactors(both)};
    numerator = fromTerms(dividedBy(termsOf(numerator), common));
    denominator = fromTerms(dividedBy(termsOf(denominator), common));

    for (const Dim side : {denominator, numerator}) {
        if (!side.formula() || side.formula()->terms.size() == 1)
            continue;
        const Polynomial& terms = side.formula()->terms;
        const Dim sum =
            fromTerms(dividedBy(terms, {coefficientGcd(terms, true), commonFactors(terms)}));
        const auto above = exactQuotient(numerator, sum);
        const auto below = exactQuotient(denominator, sum);
        if (above && below)
            return {*above, *below};
    }
    return fraction;
}

} // namespace fixpoint
