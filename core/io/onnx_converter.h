#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// Runs onnx's version converter on a small model. It drops functions and metadata.
Result<Model> convertWithOnnx(const Model& model, int opset);

} // namespace fixpoint
