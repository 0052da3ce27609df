#pragma once

#include "core/ir/model.h"
#include "core/support/context.h"

#include <map>

// ONNX Runtime runs in a child process, fixpoint-runner, since a bad model can crash it.

namespace fixpoint {

using NamedTensors = std::map<std::string, Tensor, std::less<>>;

/// For a program's Context: FIXPOINT_RUNNER, or else the runner beside the running program.
std::filesystem::path findRunner();

/// The model's outputs that are tensors, and these further values of its main graph.
Result<NamedTensors> runModel(const Model& model, const NamedTensors& inputs,
                              std::span<const ValueId> further, const Context& context);

} // namespace fixpoint
