#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

class Draft;

bool isHalfFloat(const Type& type);

/// Puts Casts around a known operator, so that it gets `to` wherever it had `from` and allows that.
/// False where it allows it nowhere.
bool computeIn(Draft& draft, const TypedGraph& types, SiteId site, DType from, DType to);

/// On a CPU, ONNX Runtime computes most float16 nodes in float32 and drops the rounding between
/// them. This gives each such node Casts of its own, which stay. All ids keep their meaning.
Model withRealRounding(const TypedGraph& types);

} // namespace fixpoint
