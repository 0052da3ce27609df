#pragma once

#include "core/ops/onnx_schemas.h"

// The opsets that came after the release of the onnx library that Fixpoint is built with.

namespace fixpoint {

struct LaterSchema {
    SchemaVersion version;
    /// Turns the operator's previous signature, or an empty one, into that of this version.
    std::function<void(Signature&)> revise;
};

std::vector<LaterSchema> laterSchemas();

} // namespace fixpoint
