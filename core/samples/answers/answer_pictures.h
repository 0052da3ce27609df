#pragma once

#include "core/io/arrays/sound_file.h"
#include "core/samples/answers/answer.h"
#include "core/samples/samples.h"

// Answers to look at, and to listen to. Each of these throws a Refusal where it cannot be made.

namespace fixpoint {

using Colour = std::array<std::uint8_t, 3>;

/// Neighbouring classes get far hues.
Colour colourOfClass(std::size_t label);

/// Nothing for a sample that is no photo.
std::optional<Image> photoOf(const Samples& samples, std::size_t sample);
Image withBoxes(Image photo, std::span<const Detection> detections);

/// Of a mask, an image, or the waveform of a sound.
Image pictureOf(AnswerKind kind, const Answer& answer);
/// White where the two differ most, or the waveform between them. Nothing where their sizes differ.
std::optional<Image> differenceOf(AnswerKind kind, const Answer& answer, const Answer& source);

/// At the model's rate, or else at 16 kHz.
Sound soundOf(const Answer& answer, const Setup& setup);

} // namespace fixpoint
