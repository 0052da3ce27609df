#pragma once

#include "core/ir/model.h"

#include <map>
#include <stop_token>

// ONNX Runtime runs in a child process, fixpoint-runner, since a bad model can crash it.

namespace fixpoint {

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

/// The model's outputs that are tensors, and these further values of its main graph.
Result<NamedTensors> runModel(const Model& model, const NamedTensors& inputs,
                              std::span<const ValueId> further = {},
                              const std::stop_token& stop = {});

} // namespace fixpoint
