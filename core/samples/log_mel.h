#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// The features that Whisper hears. The defaults are its own.
struct LogMel {
    std::int64_t bands = 80;
    std::int64_t rate = 16'000;
    /// In samples: what one frame covers, the step between frames, and the whole sound.
    std::int64_t window = 400;
    std::int64_t hop = 160;
    std::int64_t length = 480'000;

    bool operator==(const LogMel&) const = default;
};

/// From `waveform`, which is [batch, samples] and is cut or padded, to `features`, which is [batch,
/// bands, frames]. Its nodes are valid from opset 11 on. Throws a Refusal for absurd numbers.
Model logMelModel(const LogMel& features);

} // namespace fixpoint
