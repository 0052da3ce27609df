#include "core/samples/text_lines.h"

#include "core/support/file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

namespace fixpoint {

Result<std::vector<std::string>> readLines(const std::filesystem::path& file)
{
    constexpr std::uint64_t largestText = 1U << 28U;
    return attempt([&] {
        const std::string bytes = orRefuse(readFile(file, largestText));
        if (bytes.contains('\0'))
            refuse("Cannot read {}: it is not text in UTF-8; save it as that",
                   inQuotes(file.string()));
        const std::string text =
            absl::StrReplaceAll(withoutByteOrderMark(bytes), {{"\r\n", "\n"}, {"\r", "\n"}});
        std::vector<std::string> lines;
        for (const std::string_view line : absl::StrSplit(text, '\n'))
            lines.emplace_back(trimmed(line));
        while (!lines.empty() && lines.back().empty())
            lines.pop_back();
        return lines;
    });
}

} // namespace fixpoint
