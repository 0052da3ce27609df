#include "core/samples/log_mel.h"

#include "core/io/onnx_text.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <cmath>
#include <numbers>

namespace fixpoint {
namespace {

// Slaney's scale is linear up to a knee, and logarithmic above it.
constexpr double kneeHertz = 1000;
constexpr double kneeMel = 15;
const double melsPerLog = 27 / std::log(6.4);

double melOf(double hertz)
{
    return hertz < kneeHertz ? hertz * kneeMel / kneeHertz
                             : kneeMel + std::log(hertz / kneeHertz) * melsPerLog;
}

double hertzOf(double mel)
{
    return mel < kneeMel ? mel * kneeHertz / kneeMel
                         : kneeHertz * std::exp((mel - kneeMel) / melsPerLog);
}

std::int64_t binsOf(const LogMel& features)
{
    return features.window / 2 + 1;
}

/// A cosine and a sine for each bin, under a Hann window. Every runtime has a Conv, and few an
/// STFT.
Tensor fourierKernels(const LogMel& features)
{
    const double step = 2 * std::numbers::pi / static_cast<double>(features.window);
    std::vector<double> weights;
    for (std::int64_t kernel = 0; kernel < 2 * binsOf(features); ++kernel) {
        const std::int64_t bin = kernel / 2;
        for (std::int64_t time = 0; time < features.window; ++time) {
            const double hann = (1 - std::cos(step * static_cast<double>(time))) / 2;
            const double angle = step * static_cast<double>(bin * time);
            weights.push_back(hann * (kernel % 2 == 0 ? std::cos(angle) : std::sin(angle)));
        }
    }
    return tensorOfReals(DType::Float32, {2 * binsOf(features), 1, features.window}, weights);
}

/// Triangles of equal area. Each weight stands twice, and so adds a bin's two squares.
Tensor melFilters(const LogMel& features)
{
    const auto edge = [&](std::int64_t number) {
        return hertzOf(melOf(static_cast<double>(features.rate) / 2) * static_cast<double>(number) /
                       static_cast<double>(features.bands + 1));
    };
    std::vector<double> weights;
    for (std::int64_t band = 0; band < features.bands; ++band) {
        const double low = edge(band);
        const double peak = edge(band + 1);
        const double high = edge(band + 2);
        for (std::int64_t bin = 0; bin < binsOf(features); ++bin) {
            const double hertz =
                static_cast<double>(bin * features.rate) / static_cast<double>(features.window);
            const double height =
                std::min((hertz - low) / (peak - low), (high - hertz) / (high - peak));
            weights.insert(weights.end(), 2, std::max(height, 0.0) * 2 / (high - low));
        }
    }
    return tensorOfReals(DType::Float32, {features.bands, 2 * binsOf(features)}, weights);
}

constexpr const char* logMelText = R"(
<ir_version: 7, opset_import: ["" : 13]>
log_mel (float[batch, samples] waveform) => (float[batch, {bands}, {frames}] features)
<int64[4] silence = {{0, 0, 0, {length}}}, int64[1] start = {{0}}, int64[1] length = {{{length}}},
 int64[1] time_axis = {{1}}, int64[3] one_channel = {{0, 1, -1}},
 int64[6] margins = {{0, 0, {before}, 0, 0, {after}}},
 float[1] fourier_kernels = {{0}}, float[1] mel_filters = {{0}}, float least_power = {{1e-10}},
 float log_of_ten = {{2.302585093}}, float decades_kept = {{8}}, float four = {{4}}>
{{
    padded = Pad (waveform, silence)
    cut = Slice (padded, start, length, time_axis)
    signal = Reshape (cut, one_channel)
    mirrored = Pad <mode = "reflect"> (signal, margins)
    spectrum = Conv <strides = [{hop}]> (mirrored, fourier_kernels)
    squares = Mul (spectrum, spectrum)
    mel_power = MatMul (mel_filters, squares)
    audible = Max (mel_power, least_power)
    logarithm = Log (audible)
    decades = Div (logarithm, log_of_ten)
    all_decades = Reshape (decades, one_channel)
    loudest = GlobalMaxPool (all_decades)
    quietest = Sub (loudest, decades_kept)
    limited = Max (decades, quietest)
    shifted = Add (limited, four)
    features = Div (shifted, four)
}})";

} // namespace

Model logMelModel(const LogMel& features)
{
    constexpr std::int64_t longestWindow = 4096;
    constexpr std::int64_t longestSound = 1 << 26;
    const auto [bands, rate, window, hop, length] = features;
    if (std::min({bands, rate, hop}) < 1 || window < 2 * hop || window > longestWindow ||
        bands > window || length < window || std::max(length, rate) > longestSound)
        refuse("There are no log-mel features of {} bands for {} samples at {} Hz, with a window "
               "of {} and a hop of {}",
               bands, length, rate, window, hop);
    // Whisper drops the last frame, so the margin behind is a hop short.
    Model model = orRefuse(parseModelText(
        fmt::format(logMelText, fmt::arg("bands", bands), fmt::arg("frames", length / hop),
                    fmt::arg("length", length), fmt::arg("hop", hop),
                    fmt::arg("before", window / 2), fmt::arg("after", window - window / 2 - hop))));
    for (Initializer& constant : model.graphs.edit(Model::mainGraph).initializers.edit()) {
        const std::string& name = model.values[constant.value].name;
        if (name == "fourier_kernels")
            constant.tensor = fourierKernels(features);
        else if (name == "mel_filters")
            constant.tensor = melFilters(features);
    }
    return model;
}

} // namespace fixpoint
