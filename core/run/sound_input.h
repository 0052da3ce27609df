#pragma once

#include "core/io/arrays/sound_file.h"
#include "core/ir/model.h"

namespace fixpoint {

/// From the model's metadata, or from the preprocessor_config.json that Hugging Face puts beside
/// it.
std::optional<std::int64_t> statedSampleRate(const Model& model);

/// A sound at that rate, in an input's layout and element type, once for each sample of a batch. A
/// note is a clause that starts with "it". Throws a Refusal where the input takes no waveform.
Tensor soundFor(const Type& type, Sound sound, std::optional<std::int64_t> rate,
                std::vector<std::string>& notes);

} // namespace fixpoint
