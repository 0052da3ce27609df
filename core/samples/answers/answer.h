#pragma once

#include "core/samples/setup.h"

namespace fixpoint {

/// In the pixels of the photo.
struct Detection {
    float left = 0;
    float top = 0;
    float right = 0;
    float bottom = 0;
    float score = 0;
    std::uint32_t label = 0;
};

/// The shared area, as a share of the area that both cover.
double overlapOf(const Detection& a, const Detection& b);

/// What a model says of one sample. Its kind tells which members are filled:
///
///     Classes     numbers [class]                  probabilities
///     Detections  detections                       the best first
///     Mask        numbers [row, column]            classes
///     Image       numbers [channel, row, column]
///     Embedding   numbers [feature]                of length 1
///     Tokens      tokens, text, numbers [step, token]   logarithms of probabilities
///     Sound       numbers [time]
struct Answer {
    std::vector<std::int64_t> dims;
    std::vector<float> numbers;
    std::vector<Detection> detections;
    Tokens tokens;
    std::string text;
};

/// The likeliest first.
std::vector<std::size_t> bestClassesOf(const Answer& answer, std::size_t most);

} // namespace fixpoint
