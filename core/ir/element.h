#pragma once

#include "core/dim/dim.h"

namespace fixpoint {

/// What inference knows of one element of a small tensor. The default is "nothing".
struct Element {
    /// An integer or a bool. For a float that depends on sizes, the top of its fraction.
    Dim value;
    Dim denominator = 1;
    /// A float that is a known number, already rounded to its element type.
    std::optional<double> real;
    /// The runtime holds the float nearest to the fraction, which may differ from it.
    bool rounded = false;
    /// A rounded float that may also lie just above a whole fraction, so only its floor is known.
    bool mayOvershoot = false;
    /// It is not negative although its formula could be, as the size `S - 4` of a tensor that
    /// exists.
    bool isSize = false;

    static Element ofInteger(Dim value) { return {.value = value}; }
    static Element ofSize(Dim size)
    {
        return {.value = size, .isSize = size.formula() && size.range().low < 0};
    }
    static Element ofReal(double real) { return {.real = real}; }

    bool isKnown() const { return real || value.isKnown(); }
    bool isNonNegative() const { return real ? *real >= 0 : isSize || value.range().low >= 0; }
    /// Whether it is the same in every run.
    bool isNumber() const { return real || (value.isNumber() && denominator == 1); }

    /// Compares reals by their bits, so that NaN equals itself.
    bool operator==(const Element& other) const;
};

/// All elements of a tensor, in row-major order.
using Contents = std::vector<Element>;

/// Inference follows the contents of tensors with up to this many elements.
inline constexpr std::size_t maxIntegerContents = 256;
inline constexpr std::size_t maxRealContents = 32;

} // namespace fixpoint
