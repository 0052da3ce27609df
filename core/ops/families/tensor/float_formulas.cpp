#include "core/ops/families/tensor/float_formulas.h"

#include "core/dim/condition.h"
#include "core/dim/formula.h"

#include <bit>
#include <cmath>

namespace fixpoint::floats {
namespace {

/// Longer constants would use up the 24 bits of a float32 at everyday sizes.
constexpr double greatestNumerator = 1 << 20;
constexpr std::int64_t binaryDenominator = 256;
/// With larger terms, float32 would part from a factor's fraction at sizes that images do have.
constexpr double greatestFactorNumerator = 256;
constexpr std::int64_t greatestFactorDenominator = 4096;

bool isPowerOfTwo(Dim dim)
{
    const std::int64_t number = dim.number().value_or(0);
    return number != INT64_MIN && std::has_single_bit(static_cast<std::uint64_t>(std::abs(number)));
}

/// A factor such as 0.7f, as the fraction 7/10 where it is so near to it that the rounding of a
/// product hides the difference. 0.3f is a little too far above 3/10 for that, and may overshoot.
Element asFactor(const Element& element, DType dtype)
{
    const Element exact = asFraction(element);
    if (exact.isKnown() || !element.real || dtype != DType::Float32)
        return exact;
    constexpr double hiddenError = 0x1p-25;
    for (std::int64_t denominator = 3; denominator <= greatestFactorDenominator; ++denominator) {
        const double scaled = *element.real * static_cast<double>(denominator);
        const double whole = std::round(scaled);
        if (!(std::abs(whole) <= greatestFactorNumerator))
            break;
        const double error = (scaled - whole) / whole;
        if (error >= -hiddenError && error <= 2 * hiddenError)
            return {.value = static_cast<std::int64_t>(whole),
                    .denominator = denominator,
                    .mayOvershoot = error > hiddenError};
    }
    return {};
}

/// a * b, where `a` is as the runtime holds it and `b` is the factor before any rounding.
Element scaled(const Element& a, const Element& b, bool factorIsExact)
{
    // Only a shift of the binary point, or a division, keeps an earlier rounding harmless.
    if (b.rounded || (a.rounded && !(factorIsExact && isPowerOfTwo(b.value))))
        return {};
    return fraction(a.value * b.value, a.denominator * b.denominator, true);
}

std::optional<std::int64_t> wholeRoot(std::int64_t number)
{
    if (number < 0 || number > maxNamedSize)
        return std::nullopt;
    const auto root = std::llround(std::sqrt(static_cast<double>(number)));
    return root * root == number ? std::optional<std::int64_t>(root) : std::nullopt;
}

} // namespace

std::optional<double> numberOf(const Element& element)
{
    if (element.real || !element.isNumber())
        return element.real;
    return static_cast<double>(*element.value.number());
}

Element asFraction(const Element& element)
{
    if (!element.real)
        return element.mayOvershoot ? Element{} : element;
    const double numerator = *element.real * binaryDenominator;
    if (numerator != std::floor(numerator) || std::abs(*element.real) > greatestNumerator)
        return {};
    return fraction(static_cast<std::int64_t>(numerator), binaryDenominator, false);
}

Element fraction(Dim numerator, Dim denominator, bool rounded)
{
    if (!numerator.isKnown() || !denominator.isKnown() || denominator == 0)
        return {};
    if (numerator == 0)
        return Element::ofInteger(0);
    auto [top, bottom] = reduced({numerator, denominator});
    if (!proves(atLeast(bottom, 0))) {
        top = -top;
        bottom = -bottom;
    }
    if (!top.isKnown() || !proves(atLeast(bottom, 0)))
        return {};
    return {.value = top, .denominator = bottom, .rounded = rounded && !isPowerOfTwo(bottom)};
}

Element sum(const Element& a, const Element& b)
{
    const Element left = asFraction(a);
    const Element right = asFraction(b);
    if (left.rounded && right.rounded)
        return {};
    return fraction(left.value * right.denominator + right.value * left.denominator,
                    left.denominator * right.denominator, true);
}

Element product(const Element& a, const Element& b, DType dtype)
{
    if ((a.real && !b.real) || (b.rounded && !a.rounded))
        return product(b, a, dtype);
    const Element factor = a.value.isKnown() && !a.mayOvershoot ? asFactor(b, dtype) : Element{};
    if (!factor.isKnown())
        return {};
    Element result = scaled(a, factor, asFraction(b).isKnown());
    if (!factor.mayOvershoot)
        return result;
    result.rounded = result.mayOvershoot = true;
    return result.isKnown() && a.isNonNegative() && b.isNonNegative() ? result : Element{};
}

Element quotient(const Element& a, const Element& b, DType dtype)
{
    const Element dividend = asFraction(a);
    const Element divisor = dividend.isKnown() ? asFactor(b, dtype) : Element{};
    if (!divisor.isKnown() || divisor.mayOvershoot)
        return {};
    return scaled(dividend, {divisor.denominator, divisor.value, {}, divisor.rounded},
                  asFraction(b).isKnown());
}

Element squareRoot(const Element& element)
{
    const Formula* formula = element.value.formula();
    if (!formula || formula->terms.size() != 1 || element.denominator != 1 || element.rounded)
        return {};
    const Term& term = formula->terms[0];
    Term half{wholeRoot(term.coefficient).value_or(0), {}};
    for (std::size_t position = 0; position < term.factors.size(); position += 2)
        half.factors.push_back(term.factors[position]);
    const Dim root = fromTerms({half});
    return root * root == element.value && proves(atLeast(root, 0)) ? Element::ofInteger(root)
                                                                    : Element{};
}

Element withinFloat32(RuleContext& node, const Element& fraction, int roundings)
{
    if (!fraction.isKnown())
        return {};
    // A fraction is whole, or 1/denominator away from that; each rounding errs by 2^-24 of it.
    const std::int64_t greatest = (std::int64_t{1} << 24) / (fraction.rounded ? roundings : 1);
    const bool holds =
        node.limitFormulas(atLeast(greatest, fraction.value)) &&
        (fraction.isSize || node.limitFormulas(atLeast(fraction.value, -greatest))) &&
        node.limitFormulas(atLeast(fraction.denominator, 1));
    return holds ? fraction : Element{};
}

Comparable comparable(const Element& a, const Element& b)
{
    const Element left = asFraction(a);
    const Element right = asFraction(b);
    if (left.rounded && right.rounded)
        return {};
    return {left.value * right.denominator, right.value * left.denominator,
            left.denominator * right.denominator};
}

} // namespace fixpoint::floats
