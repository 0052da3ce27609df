#include "core/ops/families/tensor/element_math.h"

#include "core/ir/small_floats.h"
#include "core/ops/families/tensor/float_formulas.h"
#include "core/ops/families/tensor/sizes.h"

#include <cmath>

namespace fixpoint {
namespace {

/// No formula over sizes is taken to reach this, so such a bound of Clip or Min changes nothing.
constexpr double beyondSizes = 0x1p62;
constexpr double greatestExponent = 62;
/// A sum rounds again what a product has rounded twice, and more sums may follow.
constexpr int roundingsOfSum = 8;

Interval limitsOf(DType dtype)
{
    const int bits = bitWidth(dtype);
    if (dtype == DType::Bool)
        return {0, 1};
    if (bits == 64)
        return {isUnsigned(dtype) ? 0 : INT64_MIN, INT64_MAX};
    const std::int64_t count = std::int64_t{1} << bits;
    return isUnsigned(dtype) ? Interval{0, count - 1} : Interval{-count / 2, count / 2 - 1};
}

Element truth(bool holds)
{
    return Element::ofInteger(holds ? 1 : 0);
}

/// Marks the result of an operation that never makes a negative number from others.
Element withSignOf(const Element& a, const Element& b, Element result)
{
    result.isSize = a.isNonNegative() && b.isNonNegative() && Element::ofSize(result.value).isSize;
    return result;
}

bool isNegative(const Element& x)
{
    return x.real ? *x.real < 0 : x.value.range().high < 0;
}

} // namespace

Element ElementMath::integer(Dim value) const
{
    if (!isInteger(dtype_) && dtype_ != DType::Bool)
        return {};
    const auto [least, greatest] = limitsOf(dtype_);
    const Interval range = value.range();
    // A model that computes sizes in 32 bits or more counts on them to fit.
    const bool isTrusted = bitWidth(dtype_) >= 32 && value.formula() && range.low <= greatest &&
                           range.high >= least && (least < 0 || proves(atLeast(value, 0)));
    const bool fits = range.low >= least && range.high <= greatest;
    return fits || isTrusted || dtype_ == DType::Bool ? Element::ofInteger(value) : Element{};
}

Element ElementMath::real(double value) const
{
    // A runtime may compute narrower floats in float32, and skip the roundings in between.
    const double rounded = roundedTo(dtype_, value);
    return bitWidth(dtype_) >= 32 || rounded == value ? Element::ofReal(rounded) : Element{};
}

Element ElementMath::settled(const Element& fraction, int roundings) const
{
    const auto numerator = fraction.value.number();
    const auto denominator = fraction.denominator.number();
    if (numerator && denominator)
        return fraction.rounded ? Element{} : real(double(*numerator) / double(*denominator));
    if (dtype_ == DType::Float32)
        return floats::withinFloat32(node_, fraction, roundings);
    return bitWidth(dtype_) >= 32 && fraction.isKnown() ? fraction : Element{};
}

Element ElementMath::constant(std::int64_t number) const
{
    return isFloat(dtype_) ? real(static_cast<double>(number)) : integer(number);
}

Element ElementMath::converted(const Element& x, DType from) const
{
    if (from == dtype_ || !x.isKnown())
        return x;
    if (dtype_ == DType::Bool) {
        const ElementMath source(node_, from);
        return logicalNot(source.isEqual(x, source.constant(0)));
    }
    if (isFloat(dtype_))
        return x.real ? real(*x.real) : settled(x);
    // Types of less than a byte take the nearest integer, and sources differ on a tie.
    if (isFloat(from) && bitWidth(dtype_) < 8) {
        const bool isClear = x.real && std::abs(*x.real) < beyondSizes &&
                             std::abs(*x.real - std::round(*x.real)) != 0.5;
        return isClear ? integer(std::llround(*x.real)) : Element{};
    }
    if (x.real)
        return std::abs(*x.real) < beyondSizes ? integer(static_cast<std::int64_t>(*x.real))
                                               : Element{};
    return withSignOf(
        x, x,
        integer(x.isSize ? x.value / x.denominator : truncatedQuotient(x.value, x.denominator)));
}

Dim ElementMath::truncatedQuotient(Dim a, Dim b) const
{
    if (proves(divisible(a, b)))
        return a / b;
    if (!node_.assume(atLeast(b, 0)))
        return node_.assume(atLeast(-b, 0)) ? -truncatedQuotient(a, -b) : Dim::unknown();
    if (node_.assume(atLeast(a, 0)))
        return a / b;
    return greaterOf(node_, a, 0) / b - greaterOf(node_, -a, 0) / b;
}

Element ElementMath::negate(const Element& x) const
{
    return multiply(x, constant(-1));
}

Element ElementMath::absolute(const Element& x) const
{
    if (x.real)
        return real(std::abs(*x.real));
    return x.isNonNegative() ? x : maximum(x, negate(x));
}

Element ElementMath::sign(const Element& x) const
{
    if (x.real && std::isnan(*x.real))
        return {};
    const Dim sign = isGreater(x, constant(0)).value - isLess(x, constant(0)).value;
    return converted(Element::ofInteger(sign), DType::Int64);
}

Element ElementMath::rectify(const Element& x) const
{
    return maximum(x, constant(0));
}

Element ElementMath::floor(const Element& x) const
{
    return x.real ? real(std::floor(*x.real))
                  : withSignOf(x, x, settled({x.value / x.denominator}));
}

Element ElementMath::ceil(const Element& x) const
{
    if (x.mayOvershoot)
        return {};
    return x.real ? real(std::ceil(*x.real))
                  : withSignOf(x, x, settled({ceilDiv(x.value, x.denominator)}));
}

Element ElementMath::round(const Element& x) const
{
    if (x.real)
        return real(std::nearbyint(*x.real));
    if (x.mayOvershoot)
        return {};
    const Dim twice = 2 * x.denominator;
    const Dim halfUp = (2 * x.value + x.denominator) / twice;
    // A tie goes to the even neighbour, which is the lower one where x is 1/2 modulo 2.
    const Dim tiesToOdd = oneIfEqual(node_, (2 * x.value - x.denominator) % (2 * twice), 0);
    return settled({halfUp - tiesToOdd});
}

Element ElementMath::reciprocal(const Element& x) const
{
    return divide(constant(1), x);
}

Element ElementMath::squareRoot(const Element& x) const
{
    return x.real ? real(std::sqrt(*x.real)) : settled(floats::squareRoot(x));
}

Element ElementMath::logicalNot(const Element& x) const
{
    return integer(1 - x.value);
}

Element ElementMath::bitwiseNot(const Element& x) const
{
    return integer(-x.value - 1);
}

Element ElementMath::add(const Element& a, const Element& b) const
{
    if (a.real && b.real)
        return real(*a.real + *b.real);
    return withSignOf(a, b,
                      isFloat(dtype_) ? settled(floats::sum(a, b), roundingsOfSum)
                                      : integer(a.value + b.value));
}

Element ElementMath::subtract(const Element& a, const Element& b) const
{
    return isFloat(dtype_) ? add(a, negate(b)) : integer(a.value - b.value);
}

Element ElementMath::multiply(const Element& a, const Element& b) const
{
    if (a.real && b.real)
        return real(*a.real * *b.real);
    return withSignOf(a, b,
                      isFloat(dtype_) ? settled(floats::product(a, b, dtype_))
                                      : integer(a.value * b.value));
}

Element ElementMath::divide(const Element& a, const Element& b) const
{
    if (a.real && b.real)
        return real(*a.real / *b.real);
    if (isFloat(dtype_))
        return withSignOf(a, b, settled(floats::quotient(a, b, dtype_)));
    if (a.isNonNegative() && b.isNonNegative())
        return withSignOf(a, b, integer(a.value / b.value));
    return integer(truncatedQuotient(a.value, b.value));
}

Element ElementMath::modulo(const Element& a, const Element& b) const
{
    return isFloat(dtype_) ? Element{} : integer(a.value % b.value);
}

Element ElementMath::remainder(const Element& a, const Element& b) const
{
    if (a.real && b.real)
        return real(std::fmod(*a.real, *b.real));
    if (a.rounded || b.rounded)
        return {};
    const auto [left, right, denominator] = floats::comparable(a, b);
    const Dim rest = right == 0 ? Dim::unknown() : left - right * truncatedQuotient(left, right);
    return isFloat(dtype_) ? settled(floats::fraction(rest, denominator, false)) : integer(rest);
}

Element ElementMath::power(const Element& base, const Element& exponent) const
{
    const auto times = floats::numberOf(exponent);
    if (times && base.real)
        return real(std::pow(*base.real, *times));
    if (times == 0.5 && isFloat(dtype_))
        return squareRoot(base);
    if (!times || *times < 0 || *times > greatestExponent || *times != std::floor(*times))
        return {};
    Element result = constant(1);
    for (int step = 0; step < static_cast<int>(*times); ++step)
        result = multiply(result, base);
    // The runtime goes through doubles, which hold 53 bits.
    return std::abs(floats::numberOf(result).value_or(0)) > 0x1p53 ? Element{} : result;
}

Element ElementMath::extreme(const Element& a, const Element& b, bool greatest) const
{
    const auto choose = greatest ? greaterOf : lesserOf;
    if (!isFloat(dtype_))
        return integer(choose(node_, a.value, b.value));
    if (a.real && b.real) {
        if (std::isnan(*a.real) || std::isnan(*b.real))
            return {};
        return (*a.real > *b.real) == greatest ? a : b;
    }
    if (a.real)
        return extreme(b, a, greatest);
    if (a.isKnown() && b.real && std::abs(*b.real) >= beyondSizes)
        return (*b.real > 0) == greatest ? b : a;
    const auto [left, right, denominator] = floats::comparable(a, b);
    return settled(floats::fraction(choose(node_, left, right), denominator, true));
}

Element ElementMath::minimum(const Element& a, const Element& b) const
{
    return extreme(a, b, false);
}

Element ElementMath::maximum(const Element& a, const Element& b) const
{
    return extreme(a, b, true);
}

Element ElementMath::bitwiseAnd(const Element& a, const Element& b) const
{
    if (dtype_ == DType::Bool)
        return multiply(a, b);
    return a.value.isNumber() && b.value.isNumber() ? integer(*a.value.number() & *b.value.number())
                                                    : Element{};
}

Element ElementMath::bitwiseOr(const Element& a, const Element& b) const
{
    if (dtype_ == DType::Bool)
        return logicalNot(multiply(logicalNot(a), logicalNot(b)));
    return integer(a.value - bitwiseAnd(a, b).value + b.value);
}

Element ElementMath::bitwiseXor(const Element& a, const Element& b) const
{
    return integer(bitwiseOr(a, b).value - bitwiseAnd(a, b).value);
}

Element ElementMath::shiftLeft(const Element& a, const Element& b) const
{
    const Element factor = power(constant(2), b);
    return factor.isKnown() ? multiply(a, factor) : Element{};
}

Element ElementMath::shiftRight(const Element& a, const Element& b) const
{
    // A division rounds a negative number towards 0, and a shift rounds it down.
    return isUnsigned(dtype_) || a.isNonNegative() ? divide(a, power(constant(2), b)) : Element{};
}

Element ElementMath::isEqual(const Element& a, const Element& b) const
{
    if (a.real && b.real)
        return truth(*a.real == *b.real);
    if ((a.isSize && isNegative(b)) || (b.isSize && isNegative(a)))
        return truth(false);
    const floats::Comparable sides = floats::comparable(a, b);
    return Element::ofInteger(oneIfEqual(node_, sides.left, sides.right));
}

Element ElementMath::isAtLeast(const Element& a, const Element& b) const
{
    if (a.real && b.real)
        return truth(*a.real >= *b.real);
    if (a.isSize && (isNegative(b) || floats::numberOf(b) == 0))
        return truth(true);
    if (b.isSize && isNegative(a))
        return truth(false);
    const floats::Comparable sides = floats::comparable(a, b);
    return Element::ofInteger(oneIfAtLeast(node_, sides.left, sides.right));
}

Element ElementMath::isGreater(const Element& a, const Element& b) const
{
    return a.real && b.real ? truth(*a.real > *b.real)
                            : Element::ofInteger(1 - isAtLeast(b, a).value);
}

Element ElementMath::select(const Element& condition, const Element& a, const Element& b) const
{
    if (condition.value.isNumber() || a == b)
        return condition.value == 0 ? b : a;
    // Choosing by a comparison of the two themselves is how exporters spell min and max.
    for (const bool greatest : {false, true}) {
        const Element& first = greatest ? a : b;
        const Element& second = greatest ? b : a;
        if (condition.isKnown() &&
            (condition == isAtLeast(first, second) || condition == isGreater(first, second)))
            return extreme(a, b, greatest);
    }
    return isFloat(dtype_) ? Element{} : integer(b.value + condition.value * (a.value - b.value));
}

} // namespace fixpoint
