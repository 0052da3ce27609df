#include "core/dim/sign.h"

#include "core/dim/formula.h"

#include <algorithm>
#include <unordered_map>

namespace fixpoint {
namespace {

/// Intervals forget that `S` and `min(S, 512)` move together. The search restores that by
/// replacing one atom at a time with a bound in terms of its operands.
class SignSearch {
public:
    explicit SignSearch(Sizes sizes) : sizes_(sizes) {}

    bool isNonNegative(Dim dim)
    {
        const Interval range = dim.range(sizes_);
        if (range.low >= 0)
            return true;
        if (range.high < 0 || !dim.formula() || --stepsLeft_ < 0)
            return false;
        const Polynomial& terms = dim.formula()->terms;
        return holdsWithoutCommonFactors(terms) || holdsByBounding(dim) || holdsByShifting(dim);
    }

private:
    bool holdsWithoutCommonFactors(const Polynomial& terms)
    {
        Monomial common = commonFactors(terms);
        std::erase_if(common, [&](const Atom* atom) { return atom->range(sizes_).low < 0; });
        return !common.empty() && isNonNegative(fromTerms(dividedBy(terms, {1, common})));
    }

    /// Outer atoms go first, as their operands may cancel against the lighter ones.
    bool holdsByBounding(Dim dim)
    {
        const Atom* heaviest = nullptr;
        for (const Term& term : dim.formula()->terms) {
            for (const Atom* atom : term.factors) {
                if (!atom->operands.empty() && (!heaviest || atom->weight > heaviest->weight))
                    heaviest = atom;
            }
        }
        if (!heaviest)
            return false;
        const Dim scale = multiplierOf(dim, heaviest);
        const Dim rest = plainSum(dim, scale * fromTerms({{-1, {heaviest}}}));
        if (holdsWithBound(rest, scale, *heaviest))
            return true;
        const Interval range = heaviest->range(sizes_);
        const Interval scaleRange = scale.range(sizes_);
        return (scaleRange.low >= 0 && range.low != INT64_MIN &&
                isNonNegative(rest + scale * range.low)) ||
               (scaleRange.high <= 0 && range.high < maxNamedSize &&
                isNonNegative(rest + scale * range.high));
    }

    /// Whether rest + scale * atom is at least 0.
    bool holdsWithBound(Dim rest, Dim scale, const Atom& atom)
    {
        const bool grows = scale.range(sizes_).low >= 0;
        const bool shrinks = scale.range(sizes_).high <= 0;
        if (atom.kind == Atom::Kind::Quotient) {
            const Dim dividend = atom.operands[0];
            const Dim divisor = atom.operands[1];
            if (divisor.range(sizes_).low < 0 || (!grows && !shrinks))
                return false;
            // The whole is an integer, so it is enough to show that it is above -1.
            const Dim bound = grows ? dividend - divisor + 1 : dividend;
            return isNonNegative((rest + 1) * divisor + scale * bound - 1);
        }
        const auto holdsAt = [&](Dim operand) {
            return stepsLeft_ >= 0 && isNonNegative(rest + scale * operand);
        };
        const bool oneOperandBounds =
            (atom.kind == Atom::Kind::Min && shrinks) || (atom.kind == Atom::Kind::Max && grows) ||
            (atom.kind == Atom::Kind::Broadcast && grows && atom.range(sizes_).low >= 1);
        return oneOperandBounds ? std::ranges::any_of(atom.operands, holdsAt)
                                : std::ranges::all_of(atom.operands, holdsAt);
    }

    /// Counts each symbol from its least value, which shows `B*S - B - S + 1` to be a product.
    bool holdsByShifting(Dim dim)
    {
        const Polynomial& terms = dim.formula()->terms;
        if (terms[0].factors.size() < 2)
            return false;
        Dim shifted = 0;
        for (const Term& term : terms) {
            Dim value = term.coefficient;
            for (const Atom* atom : term.factors) {
                const std::int64_t least = atom->range(sizes_).low;
                if (least == INT64_MIN)
                    return false;
                value = value * plainSum(fromTerms({{1, {atom}}}), least);
            }
            shifted = plainSum(shifted, value);
        }
        return shifted.isKnown() && std::ranges::all_of(termsOf(shifted), [](const Term& term) {
                   return term.coefficient >= 0;
               });
    }

    Sizes sizes_;
    int stepsLeft_ = 120;
};

} // namespace

bool isNonNegative(Dim dim, Sizes sizes)
{
    if (!dim.formula())
        return dim.isNumber() && *dim.number() >= 0;
    thread_local std::array<std::unordered_map<const Formula*, bool>, 2> answers;
    auto& known = answers[static_cast<std::size_t>(sizes)];
    if (const auto found = known.find(dim.formula()); found != known.end())
        return found->second;
    const bool answer = SignSearch(sizes).isNonNegative(dim);
    known.emplace(dim.formula(), answer);
    return answer;
}

} // namespace fixpoint
