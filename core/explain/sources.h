#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// The values that flow straight into a value: its producer's inputs, the results of its
/// producer's bodies, or what the caller passes for it.
std::vector<SlotId> sourcesOf(const TypedGraph& types, SlotId slot);

/// "Conv 'down'", "input 'x'" or "the constant 'k'".
std::string describeOrigin(const TypedGraph& types, SlotId slot);

} // namespace fixpoint
