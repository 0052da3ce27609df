#pragma once

#include "core/edit/transform.h"

namespace fixpoint {

/// A node's fragment, with the node replaced by the simpler ones that the standard defines it by.
Result<Model> definitionOf(const TypedGraph& types, NodeId node);

} // namespace fixpoint
