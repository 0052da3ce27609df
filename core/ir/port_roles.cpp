#include "core/ir/port_roles.h"

#include "core/support/text.h"

#include <absl/strings/str_replace.h>

#include <array>

namespace fixpoint {

SizeRole roleOfSize(std::string_view name)
{
    struct Clue {
        SizeRole role;
        std::string_view word;
        /// Each of them may be the whole name.
        std::string_view letters;
    };
    using enum SizeRole;
    static constexpr auto clues = std::to_array<Clue>({{Past, "past"},
                                                       {Past, "cache"},
                                                       {Batch, "batch", "NB"},
                                                       {Sequence, "seq"},
                                                       {Height, "height", "Hh"},
                                                       {Width, "width", "Ww"},
                                                       {Channels, "channel", "Cc"}});
    const std::string lower = lowerCase(name);
    for (const auto& [role, word, letters] : clues) {
        if (lower.contains(word) || (name.size() == 1 && letters.contains(name)))
            return role;
    }
    return Other;
}

SizeRole roleOfDim(Dim dim)
{
    return dim.symbol() ? roleOfSize(dim.symbol()->name) : SizeRole::Other;
}

PortRole roleOfPort(std::string_view name)
{
    const std::string lower = lowerCase(name);
    if (lower.contains("mask"))
        return PortRole::Mask;
    if (lower.contains("position"))
        return PortRole::Positions;
    if (lower.starts_with("past") || lower.starts_with("present"))
        return PortRole::Cache;
    if (lower == "use_cache_branch")
        return PortRole::CacheSwitch;
    if (lower.contains("input_ids"))
        return PortRole::Tokens;
    return lower == "logits" ? PortRole::Logits : PortRole::Data;
}

bool namesSampleRate(std::string_view name)
{
    constexpr auto names =
        std::to_array<std::string_view>({"sr", "sample_rate", "samplerate", "sampling_rate"});
    return std::ranges::contains(names, lowerCase(name));
}

bool comesFromEncoder(std::string_view input)
{
    return input.starts_with("encoder");
}

std::string cacheOutputFor(std::string_view input)
{
    return absl::StrReplaceAll(input, {{"past_key_values", "present"}, {"past", "present"}});
}

bool isNextStateOf(std::string_view output, std::string_view input)
{
    return input.size() > 1 && (output.starts_with(input) || output.ends_with(input));
}

std::optional<std::size_t> batchAxisOf(const Shape& shape)
{
    if (shape.size() < 2)
        return std::nullopt;
    const bool isRecurrentState = shape.size() == 3 && shape[0].isNumber() && shape[2].isNumber();
    return isRecurrentState ? 1 : 0;
}

bool holdsSamples(std::int64_t axis, std::string_view size)
{
    const SizeRole role = roleOfSize(size);
    return role == SizeRole::Batch || (axis == 0 && role == SizeRole::Other);
}

namespace {

/// As [224, 224, 6] does: the last axis is short, and far shorter than the two before it.
bool endsInBands(const Shape& shape)
{
    constexpr std::int64_t mostBands = 32;
    constexpr std::int64_t leastRatio = 4;
    const std::optional<std::int64_t> bands = shape.back().number();
    const auto isSide = [&](Dim side) {
        return !side.isNumber() || side.number() >= leastRatio * *bands;
    };
    return bands && *bands <= mostBands && isSide(shape.end()[-3]) && isSide(shape.end()[-2]);
}

} // namespace

std::optional<std::size_t> channelAxisOf(const Shape& shape)
{
    constexpr std::int64_t mostColours = 4;
    if (shape.size() < 3)
        return std::nullopt;
    enum class Evidence { None, Short, Named, Three };
    const auto evidenceOf = [&](Dim dim) {
        if (dim == 3)
            return Evidence::Three;
        if (roleOfDim(dim) == SizeRole::Channels)
            return Evidence::Named;
        return dim.isNumber() && dim.number() <= mostColours ? Evidence::Short : Evidence::None;
    };
    const std::size_t first = shape.size() - 3;
    if (evidenceOf(shape[first]) == Evidence::None && endsInBands(shape))
        return shape.size() - 1;
    return evidenceOf(shape.back()) > evidenceOf(shape[first]) ? shape.size() - 1 : first;
}

} // namespace fixpoint
