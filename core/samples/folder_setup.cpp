#include "core/samples/folder_setup.h"

#include "core/samples/json_file.h"

#include <absl/strings/numbers.h>

#include <cmath>

namespace fixpoint {
namespace {

using nlohmann::json;

/// Python writes null for what is not set.
bool states(const json& object, const char* key)
{
    return object.contains(key) && !object[key].is_null();
}

template <class T>
T stated(const json& object, const char* key, T fallback)
{
    return states(object, key) ? object[key].get<T>() : std::move(fallback);
}

/// One number stands for a list of it.
template <class T>
std::vector<T> statedList(const json& object, const char* key, std::vector<T> fallback)
{
    if (states(object, key) && object[key].is_number())
        return {object[key].get<T>()};
    return stated(object, key, std::move(fallback));
}

void readLabels(const json& names, Setup& setup)
{
    constexpr std::size_t mostLabels = 1U << 20U;
    for (const auto& [key, label] : names.items()) {
        std::size_t number = 0;
        if (!absl::SimpleAtoi(key, &number) || number >= mostLabels)
            refuse("{} is no number of a class", inQuotes(key));
        setup.labels.resize(std::max(setup.labels.size(), number + 1));
        setup.labels[number] = label.is_string() ? label.get<std::string>() : label.dump();
    }
}

/// Each of the three files of configuration may have these.
void readSpecialTokens(const json& config, Setup& setup)
{
    Generation& generation = setup.generation;
    setup.text.padding =
        std::max<std::int64_t>(stated(config, "pad_token_id", setup.text.padding), 0);
    generation.ends = statedList(config, "eos_token_id", generation.ends);
    generation.suppressed = stated(config, "suppress_tokens", generation.suppressed);
    generation.suppressedAtFirst =
        stated(config, "begin_suppress_tokens", generation.suppressedAtFirst);
    if (!states(config, "decoder_start_token_id"))
        return;
    generation.opening = {{config["decoder_start_token_id"].get<std::int64_t>()}};
    if (states(config, "forced_bos_token_id"))
        generation.opening.push_back({config["forced_bos_token_id"].get<std::int64_t>()});
}

void readModelConfig(const json& config, Setup& setup)
{
    if (const auto names = stated(config, "architectures", std::vector<std::string>());
        !names.empty())
        setup.architecture = names.front();
    readLabels(stated(config, "id2label", json::object()), setup);
    setup.isMultiLabel =
        stated<std::string>(config, "problem_type", "") == "multi_label_classification";
    for (const char* key : {"max_position_embeddings", "n_positions", "max_target_positions"})
        setup.generation.longest = stated(config, key, setup.generation.longest);
    readSpecialTokens(config, setup);
}

void readGenerationConfig(const json& config, Setup& setup)
{
    readSpecialTokens(config, setup);
    std::vector<Tokens>& opening = setup.generation.opening;
    if (!states(config, "no_timestamps_token_id") || opening.empty())
        return;
    // Whisper names the language that it hears, and is then told what to do.
    if (stated(config, "is_multilingual", false)) {
        Tokens& languages = opening.emplace_back();
        for (const json& token : config.at("lang_to_id"))
            languages.push_back(token.get<std::int64_t>());
        opening.push_back({config.at("task_to_id").at("transcribe").get<std::int64_t>()});
    }
    opening.push_back({config["no_timestamps_token_id"].get<std::int64_t>()});
}

void readGenaiConfig(const json& config, Setup& setup)
{
    const json& model = config.at("model");
    readSpecialTokens(model, setup);
    setup.generation.longest = stated<std::int64_t>(model, "context_length", 0);
    setup.text.cacheWidth = stated<std::int64_t>(model.at("decoder"), "head_size", 1);
}

void readTokenizerConfig(const json& config, Setup& setup)
{
    // For no limit it writes 1e30.
    constexpr double noLimit = 1e9;
    const double most = stated(config, "model_max_length", noLimit);
    setup.text.mostTokens = most > 0 && most < noLimit ? static_cast<std::int64_t>(most) : 0;
}

void readPoolingConfig(const json& config, Setup& setup)
{
    if (stated(config, "pooling_mode_cls_token", false))
        setup.pooling = Pooling::First;
    else if (stated(config, "pooling_mode_lasttoken", false))
        setup.pooling = Pooling::Last;
}

std::int64_t sideIn(const json& number)
{
    constexpr double longestSide = 1 << 16;
    if (!(number.get<double>() >= 1 && number.get<double>() <= longestSide))
        refuse("a side of an image cannot be {}", number.dump());
    return number.get<std::int64_t>();
}

Extent extentIn(const json& size)
{
    if (size.is_number())
        return {sideIn(size), sideIn(size)};
    return {sideIn(size.at("height")), sideIn(size.at("width"))};
}

/// ConvNeXt's way, which ResNet shares.
ImageSizing sizingByShare(std::int64_t side, double share)
{
    constexpr std::int64_t leastStretchedSide = 384;
    constexpr double leastShare = 0.1;
    if (side >= leastStretchedSide)
        return {ImageFit::Stretch, {side, side}};
    if (!(share >= leastShare && share <= 1))
        refuse("'crop_pct' cannot be {}", share);
    return {
        ImageFit::Crop, {side, side}, static_cast<std::int64_t>(static_cast<double>(side) / share)};
}

ImageSizing sizingIn(const json& config)
{
    if (!states(config, "size") || !stated(config, "do_resize", true))
        return {};
    const json& size = config["size"];
    const bool crops = stated(config, "do_center_crop", false) && states(config, "crop_size");
    // In older files, a lone number is the shorter side only where something else is said.
    const bool isSquare =
        size.is_number() && !crops && !states(config, "crop_pct") && !states(config, "max_size");
    if (isSquare || (size.contains("height") && !crops))
        return {ImageFit::Stretch, extentIn(size)};
    if (size.contains("height"))
        return {ImageFit::Crop, extentIn(config["crop_size"]), sideIn(size["height"])};
    if (size.is_object() && !states(size, "shortest_edge"))
        return {.longerSide = sideIn(size.at("longest_edge"))};
    const std::int64_t shorter = sideIn(size.is_number() ? size : size["shortest_edge"]);
    if (states(config, "crop_pct"))
        return sizingByShare(shorter, config["crop_pct"].get<double>());
    if (crops)
        return {ImageFit::Crop, extentIn(config["crop_size"]), shorter};
    const json longer = stated(size, "longest_edge", stated(config, "max_size", json()));
    return {.shorterSide = shorter, .longerSide = longer.is_null() ? 0 : sideIn(longer)};
}

ImageScaling scalingIn(const json& config)
{
    constexpr int pillowBilinear = 2;
    ImageScaling scaling;
    if (stated(config, "resample", pillowBilinear) == pillowBilinear)
        scaling.filter = ResizeFilter::Bilinear;
    if (stated(config, "do_normalize", true)) {
        scaling.mean = statedList(config, "image_mean", scaling.mean);
        scaling.deviation = statedList(config, "image_std", scaling.deviation);
    }
    const double factor =
        stated(config, "do_rescale", true) ? stated(config, "rescale_factor", 1.0 / UINT8_MAX) : 1;
    scaling.divideBy(factor * UINT8_MAX);
    scaling.isBlueFirst = stated(config, "do_flip_channel_order", false);
    return scaling;
}

void readPreprocessorConfig(const json& config, Setup& setup)
{
    if (stated<std::string>(config, "feature_extractor_type", "") == "WhisperFeatureExtractor") {
        const LogMel usual;
        setup.logMel = {
            stated(config, "feature_size", usual.bands),
            stated(config, "sampling_rate", usual.rate), stated(config, "n_fft", usual.window),
            stated(config, "hop_length", usual.hop), stated(config, "n_samples", usual.length)};
    } else if (states(config, "sampling_rate")) {
        setup.standardisesSound = stated(config, "do_normalize", false);
    } else {
        setup.sizing = sizingIn(config);
        setup.scaling = scalingIn(config);
    }
}

} // namespace

Setup folderSetupOf(const std::filesystem::path& modelFile)
{
    using Reader = void (*)(const json&, Setup&);
    static constexpr auto readers = std::to_array<std::pair<const char*, Reader>>(
        {{"config.json", readModelConfig},
         {"generation_config.json", readGenerationConfig},
         {"genai_config.json", readGenaiConfig},
         {"tokenizer_config.json", readTokenizerConfig},
         {"preprocessor_config.json", readPreprocessorConfig},
         {"1_Pooling/config.json", readPoolingConfig}});
    const std::filesystem::path folder = configurationFolderOf(modelFile);
    Setup setup{.pipeline = pipelineIn(modelFile.parent_path())};
    for (const auto& [name, reader] : readers) {
        if (readJsonFile(folder / name, [&](const json& config) { reader(config, setup); }))
            setup.files.push_back(folder / name);
    }
    if (std::error_code absent; std::filesystem::exists(folder / "tokenizer.json", absent))
        setup.text.tokenizer = setup.files.emplace_back(folder / "tokenizer.json");
    return setup;
}

} // namespace fixpoint
