#include "core/io/arrays/sound_file.h"

#include "core/support/file.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <soxr.h>

#include <algorithm>
#include <ranges>
#include <sndfile.hh>

namespace fixpoint {
namespace {

constexpr std::int64_t mostSamples = 1 << 27;
constexpr std::int64_t lowestRate = 100;
constexpr std::int64_t highestRate = 1'000'000;

} // namespace

Result<Sound> loadSound(const std::filesystem::path& path)
{
    if (const auto readable = InputFile::open(path); !readable)
        return std::unexpected(readable.error());
    SndfileHandle file(path.c_str());
    if (file.error() != 0)
        return failure("Cannot read {}: {}", inQuotes(path.string()), file.strError());
    if (file.frames() > mostSamples / file.channels())
        return failure("{} has more than {} samples", inQuotes(path.string()), mostSamples);
    Sound sound{std::vector<float>(static_cast<std::size_t>(file.frames() * file.channels())),
                static_cast<std::size_t>(file.channels()), file.samplerate()};
    // The length of a compressed file is an estimate.
    const auto frames = static_cast<std::size_t>(file.readf(sound.samples.data(), file.frames()));
    sound.samples.resize(frames * sound.channels);
    if (frames == 0)
        return failure("{} has no samples", inQuotes(path.string()));
    return sound;
}

Result<std::string> encodeWav(const Sound& sound)
{
    return attempt([&] {
        const ScratchFile scratch;
        const auto frames = static_cast<sf_count_t>(sound.frames());
        if (SndfileHandle(scratch.descriptor(), false, SFM_WRITE, SF_FORMAT_WAV | SF_FORMAT_FLOAT,
                          static_cast<int>(sound.channels), static_cast<int>(sound.rate))
                .writef(sound.samples.data(), frames) != frames)
            refuse("Cannot encode a sound; check the free space in TMPDIR");
        return orRefuse(readFile(scratch.path(), UINT32_MAX));
    });
}

Sound inMono(const Sound& sound)
{
    Sound mono{.rate = sound.rate};
    for (const auto frame : sound.samples | std::views::chunk(sound.channels))
        mono.samples.push_back(std::ranges::fold_left(frame, 0.0F, std::plus{}) /
                               static_cast<float>(sound.channels));
    return mono;
}

Result<Sound> resampled(const Sound& sound, std::int64_t rate)
{
    if (std::min(rate, sound.rate) < lowestRate || std::max(rate, sound.rate) > highestRate)
        return failure("it cannot be resampled from {} to {} Hz", sound.rate, rate);
    const auto frames = static_cast<std::size_t>(
        (static_cast<std::int64_t>(sound.frames()) * rate + sound.rate - 1) / sound.rate);
    if (frames * sound.channels > mostSamples)
        return failure("at {} Hz it has more than {} samples", rate, mostSamples);
    Sound result{std::vector<float>(frames * sound.channels), sound.channels, rate};
    const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    if (const soxr_error_t error = soxr_oneshot(
            static_cast<double>(sound.rate), static_cast<double>(rate),
            static_cast<unsigned>(sound.channels), sound.samples.data(), sound.frames(), nullptr,
            result.samples.data(), frames, nullptr, nullptr, &quality, nullptr))
        return failure("it cannot be resampled ({})", error);
    return result;
}

} // namespace fixpoint
