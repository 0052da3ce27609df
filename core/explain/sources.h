#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// The values that flow straight into a value: its producer's inputs, the results of its
/// producer's bodies, or what the caller passes for it.
std::vector<SlotId> sourcesOf(const TypedGraph& types, SlotId slot);

/// At most `count` of the values, in their order. Those with the rarest types are kept, since
/// among the inputs of a wide node they are the ones that make a difference.
std::vector<SlotId> mostTelling(const TypedGraph& types, std::vector<SlotId> slots,
                                std::size_t count);

/// "Conv 'down'", "input 'x'" or "the constant 'k'".
std::string describeOrigin(const TypedGraph& types, SlotId slot);

} // namespace fixpoint
