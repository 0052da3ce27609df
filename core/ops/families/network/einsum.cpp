#include "core/ops/families/network/einsum.h"

#include "core/ops/broadcasting.h"
#include "core/support/text.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

namespace fixpoint {
namespace {

/// The subscripts of one operand, or of the result.
struct Term {
    std::string letters;
    /// How many letters stand before the "...", where there is one.
    std::optional<std::size_t> ellipsis;
};

struct Equation {
    std::vector<Term> inputs;
    Term output;
};

template <class... Args>
[[noreturn]] void refuse(RuleContext& node, fmt::format_string<Args...> format, Args&&... args)
{
    constexpr std::size_t mostShown = 80;
    node.stop({Fault::Subject::Signature,
               fmt::format("the equation {} {}",
                           inQuotes(elided(node.stringAttribute("equation"), mostShown)),
                           fmt::format(format, std::forward<Args>(args)...))});
}

Term parseTerm(RuleContext& node, std::string_view text)
{
    Term term{std::string(text)};
    if (const std::size_t dots = text.find("..."); dots != std::string_view::npos) {
        term.ellipsis = dots;
        term.letters.erase(dots, 3);
    }
    if (!std::ranges::all_of(term.letters, absl::ascii_isalpha))
        refuse(node, "may hold only letters and one '...' in each term");
    if (term.letters.size() > maxRank)
        refuse(node, "has a term of more than {} letters", maxRank);
    return term;
}

/// Without "->", the result has the broadcast axes and then, sorted, the letters used just once.
Term implicitOutput(const std::vector<Term>& inputs)
{
    Term output;
    std::map<char, int> uses;
    for (const Term& term : inputs) {
        for (const char letter : term.letters)
            ++uses[letter];
        if (term.ellipsis)
            output.ellipsis = 0;
    }
    for (const auto [letter, count] : uses) {
        if (count == 1)
            output.letters += letter;
    }
    return output;
}

Equation parseEquation(RuleContext& node)
{
    std::string text = node.stringAttribute("equation");
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    Equation equation;
    for (const auto term : std::views::split(std::string_view(text).substr(0, arrow), ','))
        equation.inputs.push_back(parseTerm(node, std::string_view(term)));
    // A lone scalar has an empty term.
    if (equation.inputs.empty())
        equation.inputs.emplace_back();
    if (equation.inputs.size() != node.inputCount())
        refuse(node, "is for {}, but there are {}", counted(equation.inputs.size(), "input"),
               node.inputCount());
    equation.output = arrow == std::string::npos ? implicitOutput(equation.inputs)
                                                 : parseTerm(node, text.substr(arrow + 2));
    return equation;
}

/// The size of each letter, and of the axes that "..." stands for.
class Subscripts {
public:
    explicit Subscripts(RuleContext& node) : node_(node) {}

    void bind(std::size_t input, const Term& term)
    {
        const std::size_t count = term.letters.size();
        const auto& shape = node_.shape(input, count, term.ellipsis ? maxRank : count);
        Shape dims = shape.value_or(Shape(count));
        if (term.ellipsis) {
            const auto first = dims.begin() + static_cast<std::ptrdiff_t>(*term.ellipsis);
            const auto last = first + static_cast<std::ptrdiff_t>(dims.size() - count);
            bindEllipsis(input, shape ? std::optional(Shape(first, last)) : std::nullopt);
            dims.erase(first, last);
        }
        std::map<char, Dim> own;
        for (const auto [letter, size] : std::views::zip(term.letters, dims))
            own[letter] = node_.unify(size, own[letter], letterName(letter, input),
                                      "its other axis of that letter");
        for (const auto [letter, size] : own)
            bindLetter(input, letter, size);
    }

    std::optional<Shape> shapeOf(const Term& output) const
    {
        Shape shape;
        for (const char letter : output.letters) {
            if (!sizes_.contains(letter))
                refuse(node_, "has '{}' in its result, but in no input", letter);
            if (std::ranges::count(output.letters, letter) > 1)
                refuse(node_, "has '{}' twice in its result", letter);
            shape.push_back(sizes_.at(letter));
        }
        if (!output.ellipsis)
            return shape;
        if (!batch_)
            return std::nullopt;
        shape.insert_range(shape.begin() + static_cast<std::ptrdiff_t>(*output.ellipsis), *batch_);
        return shape;
    }

private:
    std::string letterName(char letter, std::size_t input) const
    {
        return fmt::format("'{}' in {}", letter, node_.inputName(input));
    }

    void bindEllipsis(std::size_t input, const std::optional<Shape>& axes)
    {
        const bool followsAnother = std::exchange(hasEllipsis_, true);
        if (followsAnother && batch_ && axes && batch_->size() != axes->size())
            node_.fail("'...' stands for {} in {} and for {} before it, but they must be as many",
                       toString(*axes), node_.inputName(input), toString(*batch_));
        if (batch_ && axes)
            batch_ = broadcastShapes(node_, *batch_, *axes, "'...' in the inputs before it",
                                     "'...' in " + node_.inputName(input));
        else
            batch_.reset();
    }

    void bindLetter(std::size_t input, char letter, Dim size)
    {
        Dim& bound = sizes_.try_emplace(letter, 1).first->second;
        const bool fits = node_.require(broadcastable(size, bound), letterName(letter, input),
                                        fmt::format("'{}' in the inputs before it", letter));
        bound = fits ? broadcast(bound, size) : Dim::unknown();
    }

    RuleContext& node_;
    std::map<char, Dim> sizes_;
    std::optional<Shape> batch_ = Shape{};
    bool hasEllipsis_ = false;
};

} // namespace

void einsum(RuleContext& node)
{
    const Equation equation = parseEquation(node);
    Subscripts subscripts(node);
    for (std::size_t input = 0; input < node.inputCount(); ++input)
        subscripts.bind(input, equation.inputs[input]);
    node.setShape(0, subscripts.shapeOf(equation.output));
}

} // namespace fixpoint
