#include "core/samples/inner_steps.h"

#include "core/support/refuse.h"

#include <nlohmann/json.hpp>

namespace fixpoint {
namespace {

constexpr const char* innerStepsKey = "fixpoint.preprocessing";
constexpr int innerStepsVersion = 1;

std::optional<InnerSteps> decodeInnerSteps(const nlohmann::json& stored)
{
    if (stored.at("version") != innerStepsVersion)
        return std::nullopt;
    InnerSteps steps{.swapsColours = stored.value("swaps_colours", false)};
    if (stored.contains("pixel_range"))
        steps.pixelRange = stored["pixel_range"].get<double>();
    if (stored.contains("resizes")) {
        const nlohmann::json& sizing = stored["resizes"];
        const auto side = [&](const char* key) { return sizing.at(key).get<std::uint16_t>(); };
        steps.sizing = {sizing.at("crops").get<bool>() ? ImageFit::Crop : ImageFit::Stretch,
                        {side("height"), side("width")},
                        side("shorter_side"),
                        side("longer_side")};
    }
    return steps;
}

} // namespace

InnerSteps innerStepsOf(const Model& model)
{
    const std::vector<MetadataEntry>& metadata = model.header->metadata;
    const auto entry = std::ranges::find(metadata, innerStepsKey, &MetadataEntry::key);
    if (entry == metadata.end())
        return {};
    try {
        if (const auto steps = decodeInnerSteps(nlohmann::json::parse(entry->value)))
            return *steps;
    } catch (const nlohmann::json::exception&) {
        refuse("The model's metadata '{}' cannot be read", innerStepsKey);
    }
    refuse("The model's metadata '{}' comes from a later Fixpoint", innerStepsKey);
}

void recordInnerSteps(Model& model, const InnerSteps& steps)
{
    std::vector<MetadataEntry>& metadata = model.header.edit().metadata;
    std::erase_if(metadata, [](const MetadataEntry& entry) { return entry.key == innerStepsKey; });
    if (steps == InnerSteps{})
        return;
    nlohmann::json stored{{"version", innerStepsVersion}, {"swaps_colours", steps.swapsColours}};
    if (steps.pixelRange)
        stored["pixel_range"] = *steps.pixelRange;
    if (const std::optional<ImageSizing>& sizing = steps.sizing)
        stored["resizes"] = {{"crops", sizing->fit == ImageFit::Crop},
                             {"height", sizing->size.height},
                             {"width", sizing->size.width},
                             {"shorter_side", sizing->shorterSide},
                             {"longer_side", sizing->longerSide}};
    metadata.push_back({innerStepsKey, stored.dump()});
}

} // namespace fixpoint
