#pragma once

#include "core/transform/target/target.h"

// A *stand-in* is an element type that a node computes in, where the target lacks its own.

namespace fixpoint {

/// Whether a stand-in may round or overflow otherwise. For int64, int32 counts as losing nothing,
/// and is used only where the ranges allow it.
enum class Loss { Refused, Accepted };

bool hasStandIn(const TypedGraph& types, const TargetGap& gap, const Target& target, Loss loss);

/// Puts Casts around each node that has a stand-in. Those between two such nodes cancel later.
/// Returns whether there was one, and leaves the draft settled.
bool castAround(Draft& draft, std::span<const TargetGap> gaps, const Target& target, Loss loss);

/// Gives the model's inputs and outputs types that the target has, and leaves the draft settled.
void convertPorts(Draft& draft, const Target& target);

/// The result with Casts back to the types of the source's outputs, so that the two can be
/// compared.
Model withOutputTypesOf(const Model& source, const Model& adapted);

} // namespace fixpoint
