#include "core/dim/count.h"

#include "core/dim/formula.h"
#include "core/dim/printer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace fixpoint {

namespace {

bool comesBefore(Dim a, Dim b)
{
    return std::is_lt(compare(a, b));
}

} // namespace

bool Count::ProductOrder::operator()(const Factors& a, const Factors& b) const
{
    return a.size() == b.size() ? std::ranges::lexicographical_compare(a, b, comesBefore)
                                : a.size() > b.size();
}

Count::Count(Dim dim) : Count(productOf({&dim, 1})) {}

Count Count::productOf(std::span<const Dim> factors)
{
    Count count;
    Factors product;
    Wide coefficient = 1;
    const auto multiply = [&](Wide number) {
        if (__builtin_mul_overflow(coefficient, number, &coefficient))
            count.isKnown_ = false;
    };
    for (const Dim factor : factors) {
        if (!factor.formula()) {
            count.isKnown_ = count.isKnown_ && factor.isKnown();
            multiply(factor.number().value_or(0));
        } else if (factor.symbol() || factor.formula()->terms.size() > 1) {
            product.push_back(factor);
        } else {
            const Term& term = factor.formula()->terms[0];
            multiply(term.coefficient);
            for (const Atom* atom : term.factors)
                product.push_back(fromTerms({{1, {atom}}}));
        }
    }
    std::ranges::sort(product, comesBefore);
    count.add(product, coefficient);
    return count;
}

std::optional<double> Count::number() const
{
    return isKnown_ && products_.empty() ? std::optional(static_cast<double>(constant_))
                                         : std::nullopt;
}

double Count::valueAt(const std::function<std::int64_t(const Symbol&)>& sizeOf) const
{
    auto sum = static_cast<double>(constant_);
    for (const auto& [factors, coefficient] : products_) {
        auto product = static_cast<double>(coefficient);
        for (const Dim factor : factors) {
            const Dim size =
                factor.symbol()
                    ? sizeOf(*factor.symbol()) / factor.symbol()->divisor
                    : substitute(factor, [&](const Symbol& symbol) { return Dim(sizeOf(symbol)); });
            product *= static_cast<double>(size.number().value_or(0));
        }
        sum += product;
    }
    return sum;
}

std::vector<const Symbol*> Count::symbols() const
{
    std::vector<const Symbol*> all;
    std::unordered_set<const Symbol*> seen;
    for (const Dim factor : products_ | std::views::keys | std::views::join) {
        for (const Symbol* symbol : symbolsOf(factor)) {
            if (seen.insert(symbol).second)
                all.push_back(symbol);
        }
    }
    return all;
}

void Count::add(const Factors& factors, Wide coefficient)
{
    Wide& sum = factors.empty() ? constant_ : products_[factors];
    isKnown_ = !__builtin_add_overflow(sum, coefficient, &sum) && isKnown_;
    if (sum == 0)
        products_.erase(factors);
}

Count& Count::operator+=(const Count& other)
{
    isKnown_ = isKnown_ && other.isKnown_;
    isKnown_ = !__builtin_add_overflow(constant_, other.constant_, &constant_) && isKnown_;
    for (const auto& [factors, coefficient] : other.products_)
        add(factors, coefficient);
    return *this;
}

Count& Count::operator-=(const Count& other)
{
    return *this += other * Count(-1);
}

Count operator*(const Count& a, const Count& b)
{
    Count result;
    result.isKnown_ = a.isKnown_ && b.isKnown_;
    using Product = decltype(a.products_)::value_type;
    const auto addProduct = [&](const Product& x, const Product& y) {
        Count::Wide coefficient = 0;
        if (__builtin_mul_overflow(x.second, y.second, &coefficient))
            result.isKnown_ = false;
        if (coefficient == 0)
            return;
        Count::Factors factors = x.first;
        factors.insert(factors.end(), y.first.begin(), y.first.end());
        std::ranges::sort(factors, comesBefore);
        result.add(factors, coefficient);
    };
    for (const Product& x : a.products_) {
        for (const Product& y : b.products_)
            addProduct(x, y);
        addProduct(x, {{}, b.constant_});
    }
    for (const Product& y : b.products_)
        addProduct({{}, a.constant_}, y);
    addProduct({{}, a.constant_}, {{}, b.constant_});
    return result;
}

void Count::scale(int numerator, int denominator)
{
    const auto scaleOne = [&](Wide& coefficient) {
        if (__builtin_mul_overflow(coefficient, numerator, &coefficient))
            isKnown_ = false;
        coefficient = coefficient / denominator + (coefficient % denominator > 0 ? 1 : 0);
    };
    scaleOne(constant_);
    for (Wide& coefficient : products_ | std::views::values)
        scaleOne(coefficient);
    std::erase_if(products_, [](const auto& product) { return product.second == 0; });
}

std::string toString(const Count& count)
{
    if (!count.isKnown_)
        return "?";
    std::vector<std::string> terms;
    for (const auto& [factors, coefficient] : count.products_) {
        std::string& term = terms.emplace_back(fmt::format("{}", coefficient));
        for (const Dim factor : factors) {
            // Only within a formula does a name get the quotes that it may need.
            const bool isName = factor.symbol() && factor.symbol()->divisor == 1;
            term += isName ? toString(factor * 2).substr(1) : "*" + asOperand(factor);
        }
        if (term.starts_with("1*"))
            term.erase(0, 2);
    }
    if (count.constant_ != 0 || terms.empty())
        terms.push_back(fmt::format("{}", count.constant_));
    return fmt::format("{}", fmt::join(terms, " + "));
}

} // namespace fixpoint
