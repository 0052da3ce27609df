#include "core/io/arrays/npy_strings.h"

#include "core/support/refuse.h"

#include <utf8_validity.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

// A path is the standard library's one converter between encodings that is not deprecated.

namespace fixpoint {
namespace {

std::string inUtf32(const std::string& text)
{
    const std::u32string wide =
        std::filesystem::path(std::u8string(text.begin(), text.end())).u32string();
    return {reinterpret_cast<const char*>(wide.data()), wide.size() * sizeof(char32_t)};
}

std::string fromUtf32(std::string_view bytes)
{
    std::u32string wide(bytes.size() / sizeof(char32_t), U'\0');
    std::memcpy(wide.data(), bytes.data(), bytes.size());
    try {
        return std::filesystem::path(wide).string();
    } catch (const std::filesystem::filesystem_error&) {
        refuse("it holds a text that is not Unicode");
    }
}

} // namespace

NpyStrings packedStrings(std::span<const std::string> strings)
{
    const bool isText = std::ranges::all_of(
        strings, [](const std::string& each) { return utf8_range::IsStructurallyValid(each); });
    NpyStrings packed{isText ? 'U' : 'S'};
    std::vector<std::string> encoded;
    for (const std::string& each : strings) {
        encoded.push_back(isText ? inUtf32(each) : each);
        packed.length = std::max(packed.length, encoded.back().size() / (isText ? 4 : 1));
    }
    for (const std::string& each : encoded)
        packed.data.append(each).append(packed.bytesEach() - each.size(), '\0');
    return packed;
}

std::vector<std::string> unpackedStrings(const NpyStrings& packed)
{
    std::vector<std::string> strings;
    for (std::size_t start = 0; start < packed.data.size(); start += packed.bytesEach()) {
        const auto room = std::string_view(packed.data).substr(start, packed.bytesEach());
        std::string text = packed.kind == 'U' ? fromUtf32(room) : std::string(room);
        text.erase(text.find_last_not_of('\0') + 1);
        strings.push_back(std::move(text));
    }
    return strings;
}

} // namespace fixpoint
