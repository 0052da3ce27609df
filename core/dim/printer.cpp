#include "core/dim/printer.h"

#include "core/dim/formula.h"
#include "core/dim/parser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace fixpoint {
namespace {

/// How tightly a piece of text binds, so that parentheses appear only where they are needed.
enum class Binding { Sum, Quotient, Product, Single };

struct Text {
    std::string text;
    Binding binding = Binding::Single;

    std::string atLeast(Binding needed) const { return binding < needed ? "(" + text + ")" : text; }
};

struct Summand {
    bool negative = false;
    Text magnitude;
};

Text print(Dim dim);

std::string printName(const std::string& name)
{
    if (isIdentifier(name))
        return name;
    std::string text = "\"";
    for (const char letter : name) {
        if (letter == '"' || letter == '\\')
            text += '\\';
        text += letter;
    }
    return text + '"';
}

Text printDivision(Dim dividend, std::string_view sign, Dim divisor)
{
    return {fmt::format("{}{}{}", print(dividend).atLeast(Binding::Product), sign,
                        print(divisor).atLeast(Binding::Single)),
            Binding::Quotient};
}

/// A symbol that stands for height/32 takes what it can of the coefficient: 16 of it is height//2.
Text printAtom(const Atom& atom, std::int64_t& coefficient)
{
    if (atom.kind == Atom::Kind::Symbol) {
        const std::int64_t taken = std::gcd(coefficient, atom.symbol.divisor);
        coefficient /= taken;
        const std::string name = printName(atom.symbol.name);
        if (taken == atom.symbol.divisor)
            return {name};
        return {fmt::format("{}//{}", name, atom.symbol.divisor / taken), Binding::Quotient};
    }
    if (atom.kind == Atom::Kind::Quotient)
        return printDivision(atom.operands[0], "//", atom.operands[1]);
    std::vector<std::string> operands;
    for (const Dim operand : atom.operands)
        operands.push_back(print(operand).text);
    const char* function = atom.kind == Atom::Kind::Min   ? "min"
                           : atom.kind == Atom::Kind::Max ? "max"
                                                          : "broadcast";
    return {fmt::format("{}({})", function, fmt::join(operands, ", "))};
}

Summand printProduct(const Term& term, std::optional<Text> lastFactor = std::nullopt)
{
    std::int64_t coefficient = std::abs(term.coefficient);
    std::vector<Text> factors;
    for (const Atom* atom : term.factors)
        factors.push_back(printAtom(*atom, coefficient));
    if (lastFactor)
        factors.push_back(std::move(*lastFactor));
    if (coefficient != 1 || factors.empty())
        factors.insert(factors.begin(), Text{std::to_string(coefficient)});
    if (factors.size() == 1)
        return {term.coefficient < 0, factors[0]};
    std::string text;
    for (const Text& factor : factors)
        text += (text.empty() ? "" : "*") + factor.atLeast(Binding::Product);
    return {term.coefficient < 0, {text, Binding::Product}};
}

/// Takes k*(a - b*(a//b)) out of `dim`, where what remains is shorter.
std::optional<Summand> takeRemainder(Dim& dim)
{
    for (const Term& term : termsOf(dim)) {
        if (term.factors.size() != 1 || term.factors[0]->kind != Atom::Kind::Quotient)
            continue;
        const Atom& quotient = *term.factors[0];
        const auto divisor = quotient.operands[1].number();
        if (!divisor || term.coefficient % *divisor != 0)
            continue;
        const std::int64_t times = -term.coefficient / *divisor;
        const Dim others = plainSum(dim, -fromTerms({term}));
        const Dim rest = plainSum(others, quotient.operands[0] * -times);
        if (!rest.isKnown() || rest.weight() >= others.weight())
            continue;
        dim = rest;
        return printProduct({times, {}}, printDivision(quotient.operands[0], " % ", *divisor));
    }
    return std::nullopt;
}

Text printSum(std::vector<Summand> summands)
{
    if (summands.size() == 1 && !summands[0].negative)
        return summands[0].magnitude;
    if (const auto positive = std::ranges::find(summands, false, &Summand::negative);
        positive != summands.end())
        std::rotate(summands.begin(), positive, positive + 1);
    std::string text;
    for (const auto& [negative, magnitude] : summands) {
        if (text.empty())
            text = negative ? "-" + magnitude.atLeast(Binding::Product) : magnitude.text;
        else
            text += (negative ? " - " : " + ") + magnitude.text;
    }
    return {text, Binding::Sum};
}

/// A product of sums, such as a height times a width, reads better than its expansion.
std::optional<Text> printFactored(Dim dim)
{
    for (const Atom* atom : dim.formula()->terms[0].factors) {
        const Dim multiplier = multiplierOf(dim, atom);
        if (!multiplier.formula() || multiplier.formula()->terms.size() < 2)
            continue;
        const Polynomial& terms = multiplier.formula()->terms;
        const Dim factor = fromTerms(dividedBy(terms, {coefficientGcd(terms, true), {}}));
        if (const auto other = exactQuotient(dim, factor); other && other->formula())
            return Text{print(*other).atLeast(Binding::Product) + "*" +
                            print(factor).atLeast(Binding::Product),
                        Binding::Product};
    }
    return std::nullopt;
}

Text print(Dim dim)
{
    if (const auto number = dim.number())
        return {std::to_string(*number), *number < 0 ? Binding::Sum : Binding::Single};
    const Polynomial& terms = dim.formula()->terms;
    if (const Monomial common = commonFactors(terms); terms.size() > 1 && !common.empty()) {
        const Term factor{coefficientGcd(terms, true), common};
        return printSum({printProduct(factor, print(fromTerms(dividedBy(terms, factor))))});
    }
    if (const auto factored = printFactored(dim))
        return *factored;
    std::vector<Summand> summands;
    while (const auto remainder = takeRemainder(dim))
        summands.push_back(*remainder);
    for (const Term& term : termsOf(dim))
        summands.push_back(printProduct(term));
    return printSum(std::move(summands));
}

} // namespace

std::string toString(Dim dim)
{
    if (!dim.isKnown())
        return "?";
    if (dim.formula() && dim.formula()->terms.size() == 1) {
        const Term& term = dim.formula()->terms[0];
        const Atom& atom = *term.factors[0];
        if (term.factors.size() == 1 && atom.kind == Atom::Kind::Symbol &&
            term.coefficient == atom.symbol.divisor)
            return atom.symbol.name;
    }
    return print(dim).text;
}

std::string asOperand(Dim dim)
{
    const bool isName = dim.symbol() && dim.symbol()->divisor == 1;
    return isName || !dim.formula() ? toString(dim) : "(" + toString(dim) + ")";
}

} // namespace fixpoint
