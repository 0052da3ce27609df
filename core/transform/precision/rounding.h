#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

bool isHalfFloat(const Type& type);

/// On a CPU, ONNX Runtime computes most float16 nodes in float32 and drops the rounding between
/// them. This gives each such node Casts of its own, which stay. All ids keep their meaning.
Model withRealRounding(const TypedGraph& types);

} // namespace fixpoint
