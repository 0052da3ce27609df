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

std::vector<DType> elementTypesOf(std::string_view list)
{
    std::vector<DType> types;
    for (const std::string_view entry :
         absl::StrSplit(list, absl::ByAnyChar(", \t"), absl::SkipEmpty())) {
        const std::optional<DType> dtype = parseDType(entry);
        if (!dtype)
            refuse("{} is no element type", inQuotes(entry));
        types.push_back(*dtype);
    }
    if (types.empty())
        refuse("the list of element types is empty");
    return types;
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
        std::string_view key = word.substr(0, mark);
        const std::string_view entries = word.substr(mark + 1);
        const bool excludes = absl::ConsumeSuffix(&key, "!");
        if (word[mark] == '=' && !excludes) {
            kernel.types[std::string(key)].append_range(elementTypesOf(entries));
            continue;
        }
        const auto isAlike = [&](const Limit& each) {
            return each.name == key && each.excludes == excludes;
        };
        auto limit = std::ranges::find_if(kernel.limits, isAlike);
        if (limit == kernel.limits.end())
            limit = kernel.limits.insert(limit, {std::string(key), excludes});
        for (const std::string_view entry : absl::StrSplit(entries, ','))
            limit->words.emplace_back(entry);
    }
    return kernel;
}

/// The built-in targets are checked by a test, since that builds the schema of every operator.
enum class Spelling { Trusted, Checked };

/// A target may list operators that Fixpoint does not know, so only a mistyped keyword is refused.
/// Returns a clause for a name that is one slip from a known operator's.
std::string checkUnknownOperator(std::string_view word, bool hasDetails)
{
    constexpr auto keywords =
        std::to_array<std::string_view>({"version", "title", "confirmed", "opsets", "ir", "types",
                                         "rank", "static", "expands", "widens", "folds"});
    const auto adviceFor = [&](const std::string& meant) {
        return fmt::format("{} is unknown. Write {} or, for an operator of your own, {}",
                           inQuotes(word), meant, inQuotes(fmt::format("\"{}\"", word)));
    };
    const bool looksLikeKeyword = hasDetails && absl::ascii_islower(word[0]) && !word.contains('.');
    std::optional<std::string> meant = operatorMeantBy(word);
    for (const std::string_view keyword : keywords) {
        if (isSlipFor(word, keyword))
            meant = keyword;
    }
    if (looksLikeKeyword && meant && std::ranges::contains(keywords, *meant))
        refuse("{}", adviceFor(inQuotes(*meant)));
    if (meant)
        return adviceFor(inQuotes(*meant));
    return looksLikeKeyword ? adviceFor(fmt::format("one of {}", fmt::join(keywords, ", "))) : "";
}

bool hasPortNamed(std::span<const Signature* const> versions, std::string_view name)
{
    return std::ranges::any_of(versions, [&](const Signature* version) {
        return std::ranges::contains(version->inputs, name, &Formal::name) ||
               std::ranges::contains(version->outputs, name, &Formal::name);
    });
}

std::string checkSpelling(std::span<const std::string_view> words, const Kernel& kernel)
{
    const std::string_view word = words[0];
    const std::size_t dot = word.rfind('.');
    const std::string_view domain = dot == std::string_view::npos ? "" : word.substr(0, dot);
    const std::vector<const Signature*> versions = signaturesOf(domain, word.substr(dot + 1));
    if (versions.empty())
        return checkUnknownOperator(word, words.size() > 1);
    for (const std::string& variable : kernel.types | std::views::keys) {
        if (variable != "*")
            checkTypeVariable(versions, variable);
    }
    for (const Limit& limit : kernel.limits) {
        if (limit.name != nodeItself && !hasPortNamed(versions, limit.name))
            checkAttributeName(versions, limit.name);
    }
    return {};
}

/// Returns a remark on it, if there is one.
std::string readLine(std::string_view line, Target& target, Spelling spelling)
{
    const std::vector<std::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    const std::string_view rest = trimmed(line.substr(words[0].size()));
    if (words[0] == "version") {
        if (rest != "1" && rest != "2")
            refuse("the format has version {}, but this release reads 1 and 2", inQuotes(rest));
    } else if (words[0] == "title") {
        target.title = rest;
    } else if (words[0] == "opsets") {
        target.opsets = rangeOf(rest);
    } else if (words[0] == "ir") {
        target.irVersions = rangeOf(rest);
    } else if (words[0] == "types") {
        target.elementTypes = elementTypesOf(rest);
    } else if (line == "confirmed") {
        target.isConfirmed = true;
    } else if (line == "folds") {
        target.folds = true;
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
        const Kernel kernel = kernelOf(std::span(words).subspan(1));
        target.kernels[std::string(name)].push_back(kernel);
        if (spelling == Spelling::Checked && !isQuoted)
            return checkSpelling(words, kernel);
    }
    return {};
}

Result<Target> readTarget(std::string_view text, Spelling spelling)
{
    if (text.contains('\0'))
        return failure("it is not UTF-8 text");
    Target target{.title = "the target"};
    for (int number = 1; const std::string_view whole :
                         absl::StrSplit(withoutByteOrderMark(text), absl::ByChar('\n'))) {
        const std::string_view line = trimmed(whole.substr(0, whole.find('#')));
        const Result<std::string> remark =
            line.empty() ? "" : attempt([&] { return readLine(line, target, spelling); });
        if (!remark)
            return failure("in line {}, {}", number, remark.error().message);
        if (!remark->empty())
            target.remarks.push_back(fmt::format("In line {} of the target, {}.", number, *remark));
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

Result<std::string> textOfTarget(const std::string& nameOrFile)
{
    constexpr std::uint64_t largestFile = 1U << 24U;
    if (const auto found = builtInTexts().find(nameOrFile); found != builtInTexts().end())
        return std::string(found->second);
    return readFile(nameOrFile, largestFile).transform_error([](const Error& error) {
        return Error{fmt::format("{}. The built-in targets are {}", error.message,
                                 fmt::join(builtInTargets(), ", "))};
    });
}

Result<Target> loadTarget(const std::string& nameOrFile)
{
    const Spelling spelling =
        builtInTexts().contains(nameOrFile) ? Spelling::Trusted : Spelling::Checked;
    return textOfTarget(nameOrFile).and_then([&](const std::string& text) {
        return readTarget(text, spelling).transform_error([&](const Error& error) {
            return Error{fmt::format("Cannot read {}: {}", inQuotes(nameOrFile), error.message)};
        });
    });
}

std::string asOwnTarget(std::string_view text)
{
    std::vector<std::string> lines = absl::StrSplit(text, absl::ByChar('\n'));
    std::erase_if(lines, [](const std::string& line) {
        return line == "confirmed" || line.starts_with('#');
    });
    for (std::string& line : lines) {
        if (line.starts_with("title "))
            line += ", edited";
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

std::string withElementTypes(std::string_view text, std::span<const DType> types)
{
    std::vector<std::string> lines = absl::StrSplit(withoutByteOrderMark(text), absl::ByChar('\n'));
    const auto startsWith = [](std::string_view keyword) {
        return [keyword](const std::string& line) {
            const std::string_view content = trimmed(line);
            return content.substr(0, content.find_first_of(" \t")) == keyword;
        };
    };
    std::erase_if(lines, startsWith("types"));
    if (!types.empty()) {
        // That line is new in version 2.
        auto version = std::ranges::find_if(lines, startsWith("version"));
        if (version == lines.end())
            version = lines.emplace(lines.begin());
        *version = "version 2";
        lines.insert(version + 1, fmt::format("types {}", fmt::join(types, ",")));
    }
    return fmt::to_string(fmt::join(lines, "\n"));
}

std::string standingOf(const Target& target)
{
    return fmt::format("The table of {} was {} by running.", printable(target.title),
                       target.isConfirmed ? "confirmed" : "not confirmed");
}

} // namespace fixpoint
