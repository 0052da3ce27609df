#pragma once

#include "core/ops/outcome.h"
#include "core/ops/registry.h"

// What ONNX Runtime makes of an operator's shapes while it loads a model.

namespace fixpoint {

/// Whether it finds this fault of sizes before any run, provided that it knows the input shapes.
/// Where that is in doubt, the answer is no.
bool isFoundOnLoading(const Operator& op, const Fault& fault);

/// Whether it computes other numbers once a model declares the shape of the operator's output.
bool isMisledByDeclaredShape(const Operator& op);

} // namespace fixpoint
