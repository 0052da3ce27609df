#include "core/dim/condition.h"
#include "core/dim/formula.h"

#include <numeric>

namespace fixpoint {
namespace {

Dim divideByNumber(Dim dividend, std::int64_t divisor);

/// (x//a + y) // b is (x + a*y) // (a*b), so a chain of strided layers stays one quotient.
std::optional<Dim> mergeNestedQuotient(const Polynomial& terms, std::int64_t divisor)
{
    for (const Term& term : terms) {
        if (term.coefficient != 1 || term.factors.size() != 1)
            continue;
        const Atom& inner = *term.factors[0];
        if (inner.kind != Atom::Kind::Quotient || !inner.operands[1].isNumber())
            continue;
        const Dim rest = plainSum(fromTerms(terms), -fromTerms({term}));
        return plainSum(inner.operands[0], inner.operands[1] * rest) /
               (inner.operands[1] * divisor);
    }
    return std::nullopt;
}

/// Divides terms of which none is a multiple of the divisor.
Dim divideRemainder(Polynomial terms, std::int64_t divisor)
{
    if (terms.empty() || terms[0].factors.empty())
        return 0;
    if (terms[0].coefficient < 0)
        return -divideByNumber(Dim(divisor - 1) - fromTerms(std::move(terms)), divisor);
    if (const std::int64_t common = std::gcd(coefficientGcd(terms, false), divisor); common > 1)
        return divideByNumber(fromTerms(dividedBy(std::move(terms), {common, {}})),
                              divisor / common);
    if (const auto merged = mergeNestedQuotient(terms, divisor))
        return *merged;
    return fromAtom(Atom::Kind::Quotient, {fromTerms(std::move(terms)), divisor});
}

Dim divideByNumber(Dim dividend, std::int64_t divisor)
{
    if (!dividend.isKnown() || divisor == 1)
        return dividend;
    Polynomial whole;
    Polynomial remainder;
    for (const Term& term : termsOf(dividend)) {
        const std::int64_t rest = term.coefficient % divisor;
        if (rest == 0 || term.factors.empty())
            whole.push_back({floorQuotient(term.coefficient, divisor), term.factors});
        if (rest != 0 && term.factors.empty())
            remainder.push_back({rest < 0 ? rest + divisor : rest, {}});
        else if (rest != 0)
            remainder.push_back(term);
    }
    return plainSum(fromTerms(std::move(whole)), divideRemainder(std::move(remainder), divisor));
}

std::size_t atomCount(Dim dim)
{
    std::size_t count = 0;
    for (const Term& term : termsOf(dim))
        count += term.factors.size();
    return count;
}

} // namespace

Dim withHalvesJoined(Dim sum)
{
    if (!sum.formula() || sum.formula()->terms.size() < 2)
        return sum;
    for (const Term& term : sum.formula()->terms) {
        if (term.factors.size() != 1 || term.factors[0]->kind != Atom::Kind::Quotient)
            continue;
        const Dim dividend = term.factors[0]->operands[0];
        const std::int64_t divisor = term.factors[0]->operands[1].number().value_or(1);
        if (divisor % 2 != 0)
            continue;
        const Dim sameQuotient =
            plainSum(dividend / (divisor / 2), -((dividend + divisor / 2) / divisor));
        const Dim other =
            plainSum(plainSum(sum, -fromTerms({term})), sameQuotient * term.coefficient);
        if (other.isKnown() && atomCount(other) < atomCount(sum))
            return withHalvesJoined(other);
    }
    return sum;
}

Dim operator/(Dim a, Dim b)
{
    if (!a.isKnown() || !b.isKnown() || b == 0)
        return Dim::unknown();
    if (const auto divisor = b.number())
        return *divisor < 0 ? -a / -b : divideByNumber(a, *divisor);
    if (a == 0)
        return 0;
    const auto [numerator, denominator] = reduced({a, b});
    if (denominator.isNumber())
        return numerator / denominator;
    if (proves(atLeast(numerator, 0)) && proves(atLeast(denominator, numerator + 1)))
        return 0;
    return fromAtom(Atom::Kind::Quotient, {numerator, denominator});
}

Dim operator%(Dim a, Dim b)
{
    return b == 0 ? Dim::unknown() : a - b * (a / b);
}

Dim ceilDiv(Dim a, Dim b)
{
    return b.isNumber() || b.range().low < 0 ? -(-a / b) : (a + b - 1) / b;
}

} // namespace fixpoint
