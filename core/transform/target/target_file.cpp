#include "core/ops/misspellings.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/transform/target/target.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/ranges.h>

#include <ranges>

namespace fixpoint {
namespace {

/// The files of resources/targets, by name.
const std::map<std::string, std::string_view>& builtInTexts()
{
    static const std::map<std::string, std::string_view> texts{
#include "target_list.inc"
    };
    return texts;
}

int numberOf(std::string_view text)
{
    int number = 0;
    if (!absl::SimpleAtoi(text, &number) || number < 0)
        refuse("{} is not a whole number", inQuotes(text));
    return number;
}

OpsetRange rangeOf(std::string_view text)
{
    const std::string_view last = text.substr(text.find('-') + 1);
    const OpsetRange range{numberOf(text.substr(0, text.find('-'))),
                           last.empty() ? INT32_MAX : numberOf(last)};
    if (range.first > range.last)
        refuse("the range {} ends before it starts", inQuotes(text));
    return range;
}

Kernel kernelOf(std::span<const std::string_view> words)
{
    Kernel kernel;
    for (const std::string_view word : words) {
        const std::size_t mark = word.find_first_of("=:");
        if (mark == std::string_view::npos) {
            kernel.versions = rangeOf(word);
            continue;
        }
        const std::string key(word.substr(0, mark));
        for (const std::string_view entry : absl::StrSplit(word.substr(mark + 1), ',')) {
            if (word[mark] == ':')
                kernel.attributes[key].emplace_back(entry);
            else if (const std::optional<DType> dtype = parseDType(entry))
                kernel.types[key].push_back(*dtype);
            else
                refuse("{} is no element type", inQuotes(entry));
        }
    }
    return kernel;
}

/// The built-in targets are checked by a test, since that builds the schema of every operator.
enum class Spelling { Trusted, Checked };

/// A target may list operators that Fixpoint does not know, so only a likely slip is refused.
void checkUnknownOperator(std::string_view word, bool hasDetails)
{
    constexpr auto keywords = std::to_array<std::string_view>(
        {"version", "title", "opsets", "rank", "static", "expands", "widens"});
    std::optional<std::string> meant = operatorMeantBy(word);
    for (const std::string_view keyword : keywords) {
        if (isSlipFor(word, keyword))
            meant = keyword;
    }
    const bool looksLikeKeyword = hasDetails && absl::ascii_islower(word[0]) && !word.contains('.');
    if (meant || looksLikeKeyword)
        refuse("{} is unknown. Write {} or, for an operator of your own, {}", inQuotes(word),
               meant ? inQuotes(*meant) : fmt::format("one of {}", fmt::join(keywords, ", ")),
               inQuotes(fmt::format("\"{}\"", word)));
}

void checkSpelling(std::span<const std::string_view> words, const Kernel& kernel)
{
    const std::string_view word = words[0];
    const std::size_t dot = word.rfind('.');
    const std::string_view domain = dot == std::string_view::npos ? "" : word.substr(0, dot);
    const std::vector<const Signature*> versions = signaturesOf(domain, word.substr(dot + 1));
    if (versions.empty())
        checkUnknownOperator(word, words.size() > 1);
    for (const std::string& variable : kernel.types | std::views::keys) {
        if (variable != "*")
            checkTypeVariable(versions, variable);
    }
    for (const std::string& attribute : kernel.attributes | std::views::keys)
        checkAttributeName(versions, attribute);
}

void readLine(std::string_view line, Target& target, Spelling spelling)
{
    const std::vector<std::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    const std::string_view rest = trimmed(line.substr(words[0].size()));
    if (words[0] == "version") {
        if (rest != "1")
            refuse("the format has version {}, but this release reads 1", inQuotes(rest));
    } else if (words[0] == "title") {
        target.title = rest;
    } else if (words[0] == "opsets") {
        target.opsets = rangeOf(rest);
    } else if (words[0] == "rank") {
        target.greatestRank = static_cast<std::size_t>(numberOf(rest));
    } else if (line == "static") {
        target.needsStaticSizes = true;
    } else if (line == "expands") {
        target.expands = true;
    } else if (line == "widens") {
        target.widens = true;
    } else if (!std::ranges::all_of(words[0], absl::ascii_isgraph)) {
        refuse("{} has a character outside ASCII, such as a no-break space", inQuotes(words[0]));
    } else {
        std::string_view name = words[0];
        const bool isQuoted = absl::ConsumePrefix(&name, "\"") && absl::ConsumeSuffix(&name, "\"");
        Kernel kernel = kernelOf(std::span(words).subspan(1));
        if (spelling == Spelling::Checked && !isQuoted)
            checkSpelling(words, kernel);
        target.kernels[std::string(name)].push_back(std::move(kernel));
    }
}

Result<Target> readTarget(std::string_view text, Spelling spelling)
{
    if (text.contains('\0'))
        return failure("it is not UTF-8 text");
    Target target{.title = "the target"};
    for (int number = 1; const std::string_view whole :
                         absl::StrSplit(withoutByteOrderMark(text), absl::ByChar('\n'))) {
        const std::string_view line = trimmed(whole.substr(0, whole.find('#')));
        if (const Result<> read =
                line.empty() ? Result<>() : attempt([&] { readLine(line, target, spelling); });
            !read)
            return failure("in line {}, {}", number, read.error().message);
        ++number;
    }
    if (target.kernels.empty())
        return failure("it lists no operator");
    return target;
}

} // namespace

std::vector<std::string> builtInTargets()
{
    return {std::from_range, builtInTexts() | std::views::keys};
}

Result<Target> parseTarget(std::string_view text)
{
    return readTarget(text, Spelling::Checked);
}

Result<Target> loadTarget(const std::string& nameOrFile)
{
    constexpr std::uint64_t largestFile = 1U << 24U;
    if (const auto found = builtInTexts().find(nameOrFile); found != builtInTexts().end())
        return readTarget(found->second, Spelling::Trusted);
    const Result<std::string> text = readFile(nameOrFile, largestFile);
    if (!text)
        return failure("{}. The built-in targets are {}", text.error().message,
                       fmt::join(builtInTargets(), ", "));
    return parseTarget(*text).transform_error([&](const Error& error) {
        return Error{fmt::format("Cannot read {}: {}", inQuotes(nameOrFile), error.message)};
    });
}

} // namespace fixpoint
