#include "core/explain/labels.h"

#include "core/dim/printer.h"
#include "core/ir/port_roles.h"
#include "core/ir/type_text.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>
#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t longestPlainName = 8;
constexpr std::string_view ellipsis = "…";

/// From the words in its name. A name that is long or made up gets one from its place in an input.
std::optional<std::string> suggestAlias(std::string_view name, const Shape& shape, std::size_t axis)
{
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> byWord{
        {{"batch", "batch"},
         {"past", "past"},
         {"total", "total"},
         {"encoder", "enc"},
         {"decoder", "dec"},
         {"seq", "seq"},
         {"height", "H"},
         {"width", "W"},
         {"channel", "C"}}};
    const std::string lower = lowerCase(name);
    for (const auto& [word, alias] : byWord) {
        if (lower.contains(word))
            return name.size() > alias.size() ? std::optional<std::string>(alias) : std::nullopt;
    }
    if (name.size() <= longestPlainName && !name.contains("__"))
        return std::nullopt;
    if (shape.size() == 4) {
        const bool hasColoursLast = channelAxisOf(shape) == 3;
        return std::string(1, (hasColoursLast ? "NHWC" : "NCHW")[axis]);
    }
    return axis == 0 ? "N" : "L";
}

/// Where the operand that ends at `end` starts. A product counts as one.
std::size_t startOfOperand(std::string_view text, std::size_t end)
{
    int depth = 0;
    for (; end > 0; --end) {
        const char letter = text[end - 1];
        if (depth == 0 && (letter == ' ' || letter == '(' || letter == '-'))
            break;
        depth += (letter == ')' || letter == '}' || letter == ']' ? 1 : 0) -
                 (letter == '(' || letter == '{' || letter == '[' ? 1 : 0);
    }
    return end;
}

/// Braces stand for the ceiling's brackets, and square ones for the floor's.
std::string withRoundingBrackets(std::string text)
{
    for (std::size_t at = 0; (at = text.find("//", at)) != std::string::npos;) {
        const std::size_t end = std::min(text.find_first_not_of("0123456789", at + 2), text.size());
        if (end == at + 2) {
            at = end;
            continue;
        }
        const std::size_t start = startOfOperand(text, at);
        const std::string divisor = text.substr(at + 2, end - at - 2);
        std::string dividend = text.substr(start, at - start);
        const std::string roundingUp = fmt::format(" + {})", std::stoull(divisor) - 1);
        const bool isCeiling = dividend.starts_with('(') && dividend.ends_with(roundingUp);
        if (isCeiling) {
            dividend = dividend.substr(1, dividend.size() - 1 - roundingUp.size());
            dividend = dividend.contains(' ') ? "(" + dividend + ")" : dividend;
        }
        const bool isInParentheses =
            start > 0 && text[start - 1] == '(' && text.substr(end, 1) == ")";
        const std::size_t slack = isInParentheses ? 1 : 0;
        text.replace(start - slack, end - start + 2 * slack,
                     fmt::format("{}{}/{}{}", isCeiling ? '{' : '[', dividend, divisor,
                                 isCeiling ? '}' : ']'));
        at = start - slack;
    }
    return absl::StrReplaceAll(
        text,
        {{"{", "⌈"}, {"}", "⌉"}, {"[", "⌊"}, {"]", "⌋"}, {"*", "·"}, {" + ", "+"}, {" - ", "−"}});
}

} // namespace

std::string Label::text() const
{
    return fmt::format("{}{}{}", head, fmt::join(axes, ", "), tail);
}

bool Label::shorten()
{
    if (!axes.empty() && tail.size() > 1) {
        tail = "]";
        return true;
    }
    const auto longest = std::ranges::max_element(
        axes | std::views::take(std::max<std::size_t>(axes.size(), 1) - 1), {}, &std::string::size);
    if (axes.size() < 2 || longest->size() <= ellipsis.size())
        return false;
    *longest = ellipsis;
    return true;
}

Labeller::Labeller(const TypedGraph& types)
{
    std::set<std::string> taken;
    for (const NamedSize& size : types.sizes().all())
        taken.insert(size.name);
    TextMap<int> counts;
    Shape shape;
    for (const Declaration& input : *types.model().main().inputs) {
        // A decoder has thousands of caches of one shape.
        if (input.type.shape == shape && std::ranges::all_of(shape, &Dim::isKnown))
            continue;
        shape = withAxesNamed(types.index(), input).shape.value_or(Shape{});
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const Symbol* symbol = shape[axis].symbol();
            const NamedSize* size = symbol ? types.sizes().find(symbol->name) : nullptr;
            if (!size || size->isFormula || aliases_.contains(size->name))
                continue;
            const std::string stem = suggestAlias(size->name, shape, axis).value_or("");
            if (stem.empty())
                continue;
            std::string alias = stem;
            while (!taken.insert(alias).second)
                alias = stem + std::to_string(++counts[stem] + 1);
            aliases_[size->name] = alias;
        }
    }
}

std::string Labeller::aliasOf(std::string_view size) const
{
    constexpr std::size_t longestOfData = 14;
    if (const auto found = aliases_.find(size); found != aliases_.end())
        return found->second;
    // A size that depends on data is named after a value, whose path says little.
    if (size.size() > longestOfData && size.contains(':'))
        return absl::StrReplaceAll(size.substr(size.rfind('/') + 1), {{"_output_0", ""}});
    return std::string(size);
}

std::string Labeller::withAliases(std::string_view formula) const
{
    std::vector<std::pair<std::string, std::string>> replacements;
    for (const auto& [name, alias] : aliases_) {
        replacements.emplace_back(name, alias);
        replacements.emplace_back(fmt::format("\"{}\"", name), alias);
    }
    return absl::StrReplaceAll(formula, replacements);
}

std::string Labeller::textOf(Dim dim) const
{
    if (!dim.formula())
        return toString(dim);
    if (const Symbol* symbol = dim.symbol(); symbol && symbol->divisor == 1)
        return printable(aliasOf(symbol->name));
    // Plain names stand in while the formula is rewritten, since a real one may hold any text.
    std::vector<std::pair<std::string, std::string>> names;
    std::vector<std::pair<std::string, std::string>> standIns;
    for (const Symbol* symbol : symbolsOf(dim)) {
        const std::string standIn = fmt::format("@{}@", names.size());
        standIns.emplace_back(asOperand(Dim::named(symbol->name)), standIn);
        standIns.emplace_back(fmt::format("\"{}\"", symbol->name), standIn);
        names.emplace_back(standIn, printable(aliasOf(symbol->name)));
    }
    standIns.append_range(std::array<std::pair<std::string, std::string>, 3>{
        {{"min(", "min("}, {"max(", "max("}, {"broadcast(", "broadcast("}}});
    return absl::StrReplaceAll(withRoundingBrackets(absl::StrReplaceAll(toString(dim), standIns)),
                               names);
}

Label Labeller::labelOf(const Type& type) const
{
    constexpr std::size_t longestContents = 8;
    if (!type.isTensor() || !type.shape)
        return {label(type)};
    std::vector<std::string> elements;
    if (type.contents && type.contents->size() <= longestContents) {
        for (const Element& element : *type.contents)
            elements.push_back(element.value.formula() && element.denominator == 1
                                   ? textOf(element.value)
                                   : toString(element, type.dtype));
    }
    const std::string_view dtype = type.dtype == DType::Unknown ? "?" : shortName(type.dtype);
    if (type.shape->empty() && !elements.empty())
        return {fmt::format("{} = {}", dtype, elements[0])};
    Label result{fmt::format("{}[", dtype),
                 {},
                 elements.empty() ? "]" : fmt::format("] = [{}]", fmt::join(elements, ", "))};
    for (const Dim dim : *type.shape)
        result.axes.push_back(textOf(dim));
    return result;
}

std::string withShortPaths(std::string_view sentence)
{
    constexpr std::size_t longestPath = 40;
    std::string text(sentence);
    for (std::size_t start = 0; (start = text.find("'/", start)) != std::string::npos; ++start) {
        const std::size_t end = text.find('\'', start + 1);
        if (end == std::string::npos || end - start <= longestPath)
            continue;
        if (const std::size_t cut = text.find('/', end - longestPath + ellipsis.size()); cut < end)
            text.replace(start + 1, cut - start - 1, ellipsis);
    }
    return text;
}

} // namespace fixpoint
