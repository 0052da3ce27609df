#pragma once

#include "core/dim/interval.h"

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fixpoint {

struct Formula;

/// Formulas take each named size to be at most this.
inline constexpr std::int64_t maxNamedSize = INT32_MAX;

/// A size with a name: an input's dimension, or one that depends on data.
struct Symbol {
    std::string name;
    Interval range{0, maxNamedSize};
    /// Whether 0 is an ordinary value, as for a cache, so that it is never assumed away.
    bool mayBeEmpty = false;
    /// The symbol stands for name / divisor, where the size is known to be such a multiple.
    std::int64_t divisor = 1;

    bool operator==(const Symbol&) const = default;
};

/// The sizes that a bound or a proof must cover.
enum class Sizes { Any, NonEmpty };

/// An integer: a number, a formula over symbols, or unknown.
///
/// Formulas are interned in a canonical form, so `==` compares pointers. It says that two dims are
/// written alike, not that they are equal at run time: two unknowns compare equal. Arithmetic gives
/// unknown for an unknown operand, on overflow and where a formula would grow too long.
class Dim {
public:
    constexpr Dim() = default;
    constexpr Dim(std::int64_t number) : number_(number), known_(true) {}
    explicit Dim(const Formula& formula) : formula_(&formula), known_(true) {}
    explicit Dim(const Symbol& symbol);

    static constexpr Dim unknown() { return {}; }
    static Dim named(std::string name) { return Dim(Symbol{.name = std::move(name)}); }

    bool isKnown() const { return known_; }
    bool isNumber() const { return known_ && !formula_; }
    std::optional<std::int64_t> number() const
    {
        return isNumber() ? std::optional(number_) : std::nullopt;
    }
    const Formula* formula() const { return formula_; }
    /// The symbol, where the dim is nothing else.
    const Symbol* symbol() const;

    Interval range(Sizes sizes = Sizes::Any) const;
    /// Grows with the printed length: 0 for a number, 1 for a name.
    int weight() const;
    std::size_t hash() const;

    bool operator==(const Dim&) const = default;

private:
    const Formula* formula_ = nullptr;
    std::int64_t number_ = 0;
    bool known_ = false;
};

Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator-(Dim a);
Dim operator*(Dim a, Dim b);
/// Rounds down, as Python's `//` does.
Dim operator/(Dim a, Dim b);
/// Has the sign of `b`, as Python's `%` does.
Dim operator%(Dim a, Dim b);
Dim ceilDiv(Dim a, Dim b);
Dim min(Dim a, Dim b);
Dim max(Dim a, Dim b);
/// The size that two sizes broadcast to, given that they do.
Dim broadcast(Dim a, Dim b);
/// Whether the formula holds only for sizes that broadcast, and so may vary less than it seems to.
bool hasBroadcast(Dim dim);
Dim product(std::span<const Dim> factors);

/// The distinct symbols of a formula, in order of appearance.
std::vector<const Symbol*> symbolsOf(Dim dim);

/// Replaces each symbol for which `replacement` gives a dim, and simplifies.
using Substitution = std::function<std::optional<Dim>(const Symbol&)>;
Dim substitute(Dim dim, const Substitution& replacement);

/// Python's syntax, with "?" for unknown. A lone name stands as it is.
std::string toString(Dim dim);

inline std::string format_as(Dim dim)
{
    return toString(dim);
}

} // namespace fixpoint
