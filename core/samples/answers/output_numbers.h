#pragma once

#include "core/ir/tensor.h"

// The arithmetic that reading an output takes.

namespace fixpoint {

/// Thrown for an output with a NaN, which is the model's fault and not the sample's.
struct NaNRefusal : Refusal {
    using Refusal::Refusal;
};

/// Throws a NaNRefusal, which names the output, for a NaN or a positive infinity.
std::vector<float> floatsOf(const Tensor& tensor, std::string_view output);

/// One entry along the first axis, which it keeps with a size of 1.
Tensor entryOf(const Tensor& tensor, std::int64_t position);

void takeLogSoftmax(std::span<float> logits);
void takeSoftmax(std::span<float> logits);
void takeSigmoid(std::span<float> logits);
/// Whether they lie between 0 and 1.
bool areShares(std::span<const float> numbers);
/// Whether they also add up to 1.
bool areProbabilities(std::span<const float> numbers);

} // namespace fixpoint
