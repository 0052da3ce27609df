#include "core/run/sound_input.h"

#include "core/io/model_folder.h"
#include "core/ir/port_roles.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <absl/strings/numbers.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

constexpr std::uint64_t mostSoundElements = 1U << 28U;
/// As in 7.1 sound. A longer axis holds time, or the bands of a spectrogram.
constexpr std::int64_t mostSoundChannels = 8;

struct SoundAxes {
    std::size_t time = 0;
    /// Nothing where the input takes one channel.
    std::optional<std::size_t> channels;
};

std::size_t timeAxisOf(const Type& type, const Shape& shape)
{
    std::vector<std::size_t> roomy;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const SizeRole role = roleOfDim(shape[axis]);
        // At the end, a mere N counts the samples of the sound.
        const bool isBatch = role == SizeRole::Batch &&
                             (axis + 1 < shape.size() || shape[axis].symbol()->name != "N");
        if (shape[axis].number().value_or(INT64_MAX) > mostSoundChannels && !isBatch &&
            role != SizeRole::Channels)
            roomy.push_back(axis);
    }
    // An open first axis is the batch, whatever its name, if the time has another.
    if (roomy.size() > 1 && roomy.front() == 0 && !shape.front().isNumber())
        roomy.erase(roomy.begin());
    if (roomy.size() > 1)
        refuse("it is a waveform, but the input is {}, which looks like a spectrogram; compute "
               "that, and give it as .npy",
               type);
    if (!roomy.empty())
        return roomy.front();
    if (shape.empty() || !shape.back().isNumber() || shape.back() == 1)
        refuse("it is a sound, but the input is {}, without an axis for its samples", type);
    return shape.size() - 1;
}

SoundAxes soundAxesOf(const Type& type, const Shape& shape, std::size_t channels)
{
    SoundAxes axes{timeAxisOf(type, shape)};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::int64_t size = shape[axis].number().value_or(1);
        const bool mayBeBatch = axis == 0 && std::cmp_not_equal(size, channels);
        if (axis != axes.time &&
            (roleOfDim(shape[axis]) == SizeRole::Channels || (size > 1 && !mayBeBatch)))
            axes.channels = axis;
    }
    return axes;
}

/// The sound with as many channels as the input takes, or with one for all of them.
Sound withChannels(Sound sound, std::int64_t wanted, std::vector<std::string>& notes)
{
    if (std::cmp_equal(sound.channels, wanted))
        return sound;
    if (sound.channels == 1) {
        notes.push_back(fmt::format("it has one channel, which goes into all {}", wanted));
        return sound;
    }
    if (wanted != 1)
        refuse("it has {} channels, but the input takes {}", sound.channels, wanted);
    notes.push_back(fmt::format("it has {} channels, of which the mean is taken", sound.channels));
    return inMono(sound);
}

Sound atRate(Sound sound, std::optional<std::int64_t> rate, std::vector<std::string>& notes)
{
    if (!rate)
        notes.push_back(fmt::format(
            "it stays at {} Hz, since the model's rate is neither stated nor given", sound.rate));
    if (!rate || rate == sound.rate)
        return sound;
    notes.push_back(fmt::format("it is resampled from {} to {} Hz", sound.rate, *rate));
    return orRefuse(resampled(sound, *rate));
}

double sampleAs(DType dtype, double sample)
{
    if (dtype != DType::Int16)
        return sample;
    return std::clamp<double>(std::round(sample * -INT16_MIN), INT16_MIN, INT16_MAX);
}

std::optional<std::int64_t> rateInPreprocessor(const std::filesystem::path& folder)
{
    constexpr std::uint64_t largestFile = 1U << 24U;
    const auto settings = nlohmann::json::parse(
        readFile(folder / "preprocessor_config.json", largestFile).value_or(""), nullptr, false);
    const auto rate = settings.find("sampling_rate");
    if (rate == settings.end() || !rate->is_number_integer())
        return std::nullopt;
    return rate->get<std::int64_t>();
}

} // namespace

std::optional<std::int64_t> statedSampleRate(const Model& model)
{
    for (const MetadataEntry& entry : model.header->metadata) {
        if (std::int64_t rate = 0;
            namesSampleRate(entry.key) && absl::SimpleAtoi(entry.value, &rate))
            return rate;
    }
    const std::filesystem::path& file = model.header->source.file;
    if (file.empty())
        return std::nullopt;
    return rateInPreprocessor(configurationFolderOf(file));
}

Tensor soundFor(const Type& type, Sound sound, std::optional<std::int64_t> rate,
                std::vector<std::string>& notes)
{
    if (!isFloat(type.dtype) && type.dtype != DType::Int16)
        refuse("it is a sound, but the input is {}", type);
    const Shape shape = type.shape.value_or(Shape{Dim()});
    const SoundAxes axes = soundAxesOf(type, shape, sound.channels);
    std::vector<std::int64_t> dims;
    for (const Dim dim : shape)
        dims.push_back(dim.number().value_or(1));
    if (axes.channels)
        dims[*axes.channels] = shape[*axes.channels].number().value_or(sound.channels);
    sound = withChannels(std::move(sound), axes.channels ? dims[*axes.channels] : 1, notes);
    sound = atRate(std::move(sound), rate, notes);

    const auto frames = static_cast<std::int64_t>(sound.frames());
    dims[axes.time] = shape[axes.time].number().value_or(frames);
    if (dims[axes.time] != frames)
        notes.push_back(fmt::format("it is {} from {} to {} samples",
                                    frames > dims[axes.time] ? "cut" : "padded", frames,
                                    dims[axes.time]));
    const std::uint64_t count = elementCount({.dims = dims}).value_or(UINT64_MAX);
    if (count > mostSoundElements)
        refuse("the input would have more than {} elements", mostSoundElements);

    const auto positionAlong = [&](std::size_t axis, std::size_t element) {
        for (const std::int64_t later : dims | std::views::drop(axis + 1))
            element /= static_cast<std::size_t>(later);
        return element % static_cast<std::size_t>(dims[axis]);
    };
    std::vector<double> reals(count);
    for (std::size_t element = 0; element < count; ++element) {
        const std::size_t frame = positionAlong(axes.time, element);
        const std::size_t channel = sound.channels > 1 ? positionAlong(*axes.channels, element) : 0;
        if (frame < sound.frames())
            reals[element] = sampleAs(type.dtype, sound.samples[frame * sound.channels + channel]);
    }
    return tensorOfReals(type.dtype, dims, reals);
}

} // namespace fixpoint
