#include "core/dim/parser.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace fixpoint {
namespace {

constexpr std::size_t maxLength = 20'000;
constexpr int maxDepth = 100;

bool isWordLetter(char letter)
{
    return absl::ascii_isalnum(static_cast<unsigned char>(letter)) || letter == '_';
}

/// Recursive descent. A syntax error gives unknown, which all arithmetic passes on.
class Parser {
public:
    Parser(std::string_view text, const NameLookup& lookUp) : rest_(text), lookUp_(lookUp) {}

    std::optional<Dim> whole()
    {
        const Dim dim = sum();
        skipBlanks();
        return !failed_ && rest_.empty() && dim.isKnown() ? std::optional(dim) : std::nullopt;
    }

private:
    Dim sum()
    {
        Dim dim = product();
        while (!failed_) {
            if (take("+"))
                dim = dim + product();
            else if (take("-"))
                dim = dim - product();
            else
                break;
        }
        return dim;
    }

    Dim product()
    {
        Dim dim = nested();
        while (!failed_) {
            if (take("*"))
                dim = dim * nested();
            else if (take("//"))
                dim = dim / nested();
            else if (take("%"))
                dim = dim % nested();
            else
                break;
        }
        return dim;
    }

    Dim nested()
    {
        if (++depth_ > maxDepth)
            return fail();
        const Dim dim = operand();
        --depth_;
        return dim;
    }

    Dim operand()
    {
        if (take("-"))
            return -nested();
        if (take("(")) {
            const Dim dim = sum();
            return take(")") ? dim : fail();
        }
        if (take("\""))
            return quotedName();
        const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, isWordLetter));
        rest_.remove_prefix(word.size());
        if (word.empty())
            return fail();
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
        if (end != word.data())
            return error == std::errc() && end == word.data() + word.size() ? number : fail();
        return take("(") ? call(word) : named(word);
    }

    Dim quotedName()
    {
        std::string name;
        while (!rest_.empty() && rest_[0] != '"') {
            if (rest_[0] == '\\' && rest_.size() > 1)
                rest_.remove_prefix(1);
            name += rest_[0];
            rest_.remove_prefix(1);
        }
        return take("\"") ? named(name) : fail();
    }

    Dim call(std::string_view function)
    {
        Dim (*join)(Dim, Dim) = nullptr;
        if (function == "min" || function == "Min")
            join = min;
        else if (function == "max" || function == "Max")
            join = max;
        else if (function == "broadcast")
            join = broadcast;
        else
            return fail();
        Dim dim = sum();
        while (!failed_ && take(","))
            dim = join(dim, sum());
        return take(")") ? dim : fail();
    }

    Dim named(std::string_view name)
    {
        const std::optional<Dim> dim = lookUp_(name);
        return dim ? *dim : fail();
    }

    void skipBlanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

    bool take(std::string_view token)
    {
        skipBlanks();
        const bool found = rest_.starts_with(token);
        if (found)
            rest_.remove_prefix(token.size());
        return found;
    }

    Dim fail()
    {
        failed_ = true;
        return Dim::unknown();
    }

    std::string_view rest_;
    const NameLookup& lookUp_;
    int depth_ = 0;
    bool failed_ = false;
};

} // namespace

std::optional<Dim> parseFormula(std::string_view text, const NameLookup& lookUp)
{
    return text.size() > maxLength ? std::nullopt : Parser(text, lookUp).whole();
}

bool isIdentifier(std::string_view name)
{
    static constexpr std::array<std::string_view, 35> pythonKeywords{
        "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
        "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
        "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
        "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"};
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           std::ranges::all_of(name, isWordLetter) && !std::ranges::contains(pythonKeywords, name);
}

} // namespace fixpoint
