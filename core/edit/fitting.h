#pragma once

#include "core/infer/types/typed_graph.h"

// What a connection would give, before it is made.

namespace fixpoint {

/// How many inputs a node can be given: its own, and the next that its operator takes.
std::size_t connectableInputs(const TypedGraph& types, SiteId site);
/// The formal's name, or "input 2".
std::string inputNameAt(const TypedGraph& types, SiteId site, std::size_t input);

/// The element type that a new constant for this input should have; unknown where several will do.
DType dtypeForInput(const TypedGraph& types, SiteId site, std::size_t input);

/// The node's first output if that input were `source`, or why the node would fail.
Result<Type> typeIfConnected(const TypedGraph& types, SiteId site, std::size_t input,
                             SlotId source);

} // namespace fixpoint
