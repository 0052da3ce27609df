#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <vector>

namespace fixpoint {

struct Sound {
    /// From -1 to 1. The channels of one moment, a frame, lie together.
    std::vector<float> samples;
    std::size_t channels = 1;
    /// Frames a second.
    std::int64_t rate = 0;

    std::size_t frames() const { return samples.size() / channels; }
};

/// Whatever libsndfile reads, such as WAV, FLAC, Ogg and MP3.
Result<Sound> loadSound(const std::filesystem::path& path);
/// In floats, so that nothing is clipped.
Result<std::string> encodeWav(const Sound& sound);

/// The mean of the channels.
Sound inMono(const Sound& sound);
/// As librosa does it: with soxr at high quality, and the length rounded up.
Result<Sound> resampled(const Sound& sound, std::int64_t rate);

} // namespace fixpoint
