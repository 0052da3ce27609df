#pragma once

#include "core/infer/types/typed_graph.h"

#include <unordered_set>

namespace fixpoint {

class Draft;

bool isHalfFloat(const Type& type);

/// Turns all that is float16 or bfloat16 into float32, the ports too. Weights keep their rounding.
void widenHalves(Draft& draft);

/// Puts Casts around a known operator, so that it gets `to` wherever it had `from` and allows that.
/// False where it allows it nowhere.
bool computeIn(Draft& draft, const TypedGraph& types, SiteId site, DType from, DType to);

/// On a CPU, ONNX Runtime computes most float16 nodes in float32 and drops the rounding between
/// them. This gives each such node Casts of its own, which stay. All ids keep their meaning.
Model withRealRounding(const TypedGraph& types);

/// Each input and each result of a layer or a normalisation among `varying` is off at random, by up
/// to this share. How far that moves the outputs shows how much the model magnifies rounding. All
/// ids keep their meaning.
Model withNoise(const TypedGraph& types, const std::unordered_set<ValueId>& varying, double share);

} // namespace fixpoint
