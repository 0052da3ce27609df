#pragma once

#include "core/ir/type.h"

// What a port or a size is for. ONNX does not say, so all of this is guessed, and only here.

namespace fixpoint {

enum class SizeRole { Other, Batch, Past, Sequence, Height, Width, Channels };

SizeRole roleOfSize(std::string_view name);
/// Other for a number or a formula.
SizeRole roleOfDim(Dim dim);

enum class PortRole {
    Data,
    Tokens,
    Mask,
    Positions,
    Cache,       ///< a decoder's keys and values, as an input or an output
    CacheSwitch, ///< whether a merged decoder reads its cache
    Logits,
};

PortRole roleOfPort(std::string_view name);
/// Whether an input or an entry of the metadata holds the rate of a model's sound.
bool namesSampleRate(std::string_view name);
/// Whether a decoder's input comes from its encoder, and so stays the same at each step.
bool comesFromEncoder(std::string_view input);

/// "present.0.key" for "past_key_values.0.key".
std::string cacheOutputFor(std::string_view input);
/// As "stateN" or "new_state" is for "state".
bool isNextStateOf(std::string_view output, std::string_view input);

/// The first axis or, in a recurrent state, the second. Nothing for fewer than two axes.
std::optional<std::size_t> batchAxisOf(const Shape& shape);
/// Whether an axis with this place and name counts samples.
bool holdsSamples(std::int64_t axis, std::string_view size);
/// Of an image: the third axis from the end, unless the last is likelier to hold colours. Nothing
/// for fewer than three axes.
std::optional<std::size_t> channelAxisOf(const Shape& shape);

} // namespace fixpoint
