#pragma once

#include "core/support/file.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

namespace fixpoint {

/// Has `read` take what it needs from a file, and says whether that exists. A Refusal of either
/// gets the file's name in front.
inline bool readJsonFile(const std::filesystem::path& file,
                         const std::function<void(const nlohmann::json&)>& read)
{
    constexpr std::uint64_t largestFile = 1U << 26U;
    if (std::error_code absent; !std::filesystem::exists(file, absent))
        return false;
    const std::string text = orRefuse(readFile(file, largestFile));
    try {
        read(nlohmann::json::parse(text));
    } catch (const nlohmann::json::exception& error) {
        // It starts with the library's number for the error.
        const std::string_view message = error.what();
        refuse("Cannot read {}: {}", inQuotes(file.string()),
               printable(elided(message.substr(message.find(' ') + 1), 200)));
    } catch (const Refusal& refusal) {
        refuse("Cannot read {}: {}", inQuotes(file.string()), refusal.message);
    }
    return true;
}

} // namespace fixpoint
