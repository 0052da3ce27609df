#pragma once

#include "core/support/id.h"

namespace fixpoint {

// Ids are unique across all graphs of a model, and survive edits.
using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;
using GraphId = Id<struct GraphTag>;

} // namespace fixpoint
