#pragma once

#include "core/samples/answers/answer.h"
#include "core/samples/input_ports.h"

namespace fixpoint {

/// Runs the decoder once, and gives its outputs. Throws a Refusal.
using DecoderStep = std::function<NamedTensors(const NamedTensors& inputs)>;

/// Takes the likeliest token at each step, and feeds the cache back if there is one. The answer has
/// no text yet. An empty prompt is read from the inputs. Throws a Refusal.
Answer generate(const InputPorts& ports, NamedTensors inputs, const Tokens& prompt,
                const std::string& logits, const Setup& setup, const DecoderStep& step);

} // namespace fixpoint
