#include "core/support/text.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <utf8_validity.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace fixpoint {
namespace {

bool startsWithControl(std::string_view text)
{
    const auto byte = static_cast<unsigned char>(text[0]);
    // U+0080 to U+009F steer terminals just as the ASCII controls do.
    const bool isC1 = byte == 0xc2 && text.size() > 1 && static_cast<unsigned char>(text[1]) < 0xa0;
    return byte < 0x20 || byte == 0x7f || isC1;
}

struct Character {
    std::uint32_t code = 0;
    std::size_t size = 0;
};

/// A character at the start of valid UTF-8 that reorders or breaks the text after it.
std::optional<Character> leadingLayoutControl(std::string_view text)
{
    if (text.starts_with("\xd8\x9c"))
        return Character{0x61c, 2};
    if (!text.starts_with('\xe2'))
        return std::nullopt;
    const std::uint32_t code = 0x2000U | (static_cast<unsigned char>(text[1]) & 0x3fU) << 6U |
                               (static_cast<unsigned char>(text[2]) & 0x3fU);
    const bool isMark = code == 0x200e || code == 0x200f;
    const bool isSeparatorOrOverride = code >= 0x2028 && code <= 0x202e;
    const bool isIsolate = code >= 0x2066 && code <= 0x2069;
    if (isMark || isSeparatorOrOverride || isIsolate)
        return Character{code, 3};
    return std::nullopt;
}

bool continuesCharacter(char byte)
{
    return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
}

} // namespace

std::string printable(std::string_view text)
{
    std::string result;
    while (!text.empty()) {
        const std::size_t valid = utf8_range::SpanStructurallyValid(text);
        std::size_t position = 0;
        const auto escapeNext = [&] {
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[position++]));
        };
        while (position < valid) {
            const std::string_view rest = text.substr(position);
            if (startsWithControl(rest)) {
                escapeNext();
                if (position < valid && continuesCharacter(text[position]))
                    escapeNext();
            } else if (const auto control = leadingLayoutControl(rest)) {
                result += fmt::format("\\u{:04x}", control->code);
                position += control->size;
            } else {
                result += text[position++];
            }
        }
        if (position < text.size())
            escapeNext();
        text.remove_prefix(position);
    }
    return result;
}

std::string inQuotes(std::string_view name)
{
    return "'" + printable(elided(name, 300)) + "'";
}

std::string counted(std::size_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string initialsOf(std::string_view name)
{
    std::string capitals(name);
    std::erase_if(capitals, [](char letter) { return letter < 'A' || letter > 'Z'; });
    return capitals.size() >= 3 ? capitals : "";
}

std::string lowerCase(std::string_view text)
{
    return absl::AsciiStrToLower(text);
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view withoutByteOrderMark(std::string_view text)
{
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::string elided(std::string_view text, std::size_t length)
{
    std::size_t characters = 0;
    std::size_t cut = 0;
    for (std::size_t position = 0; position < text.size(); ++position) {
        if (continuesCharacter(text[position]))
            continue;
        if (++characters == length)
            cut = position;
        if (characters > length)
            return std::string(text.substr(0, cut)) + "…";
    }
    return std::string(text);
}

std::size_t editDistance(std::string_view from, std::string_view to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::ranges::iota(row, 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = std::exchange(row[column],
                                     std::min({replaced, row[column] + 1, row[column - 1] + 1}));
        }
    }
    return row.back();
}

bool isSlipFor(std::string_view typed, std::string_view meant)
{
    if (typed.size() > meant.size() + 1)
        return false;
    std::string word = lowerCase(typed);
    const std::string right = lowerCase(meant);
    if (editDistance(word, right) <= 1)
        return true;
    const auto wrong = std::ranges::mismatch(word, right).in1;
    if (word.end() - wrong >= 2)
        std::iter_swap(wrong, wrong + 1);
    return word == right;
}

} // namespace fixpoint
