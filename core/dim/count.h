#pragma once

#include "core/dim/dim.h"

#include <absl/container/inlined_vector.h>

#include <map>

namespace fixpoint {

/// How many there are of something: a sum of products of sizes. Unlike a Dim it may pass 64 bits
/// and have any length, since its products are not multiplied out.
class Count {
public:
    Count() = default;
    explicit Count(Dim dim);

    static Count unknown() { return Count(Dim::unknown()); }
    static Count productOf(std::span<const Dim> factors);

    bool isKnown() const { return isKnown_; }
    /// Nothing unless it is a number. Above 2^53 it is rounded.
    std::optional<double> number() const;
    /// With this number for each named size.
    double valueAt(const std::function<std::int64_t(const Symbol&)>& sizeOf) const;
    std::vector<const Symbol*> symbols() const;

    Count& operator+=(const Count& other);
    Count& operator-=(const Count& other);
    friend Count operator+(Count a, const Count& b) { return a += b; }
    friend Count operator*(const Count& a, const Count& b);
    /// Times a fraction above 0. Each coefficient is rounded up.
    void scale(int numerator, int denominator);

    /// Python's syntax, as for a Dim, with "?" for unknown.
    friend std::string toString(const Count& count);

private:
    __extension__ using Wide = __int128;

    using Factors = absl::InlinedVector<Dim, 3>;

    /// Longer products come first.
    struct ProductOrder {
        bool operator()(const Factors& a, const Factors& b) const;
    };

    void add(const Factors& factors, Wide coefficient);

    /// Apart from the others, so that a number needs no memory of its own.
    Wide constant_ = 0;
    /// The coefficient of each product, which is never 0.
    std::map<Factors, Wide, ProductOrder> products_;
    bool isKnown_ = true;
};

} // namespace fixpoint
