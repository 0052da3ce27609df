#pragma once

#include "core/samples/answers/answer.h"
#include "core/samples/sample_feed.h"

// From the outputs of one run to an answer. Tokens take several runs; see generation.h.

namespace fixpoint {

struct SampleRun {
    const PreparedSample& sample;
    const NamedTensors& outputs;
    /// In the model's order.
    std::span<const std::string> outputNames;
};

// Each throws a Refusal where the outputs cannot be read so.

AnswerKind guessKind(const SampleRun& run, const Setup& setup);
Answer readAnswer(AnswerKind kind, const SampleRun& run, const Setup& setup);

} // namespace fixpoint
