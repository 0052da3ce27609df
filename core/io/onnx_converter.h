#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// Runs onnx's version converter on a small model. It drops functions and metadata.
Result<Model> convertWithOnnx(const Model& model, int opset);

/// Turns the last node of a small model into the call of a function: the operator's definition in
/// the standard.
Result<Model> asCallOfItsDefinition(const Model& model);

} // namespace fixpoint
