#pragma once

#include "core/infer/types/typed_graph.h"

#include <unordered_set>

namespace fixpoint {

using ValueSet = std::unordered_set<ValueId>;

/// The inputs that a caller must give, in their order.
std::vector<ValueId> requiredInputsOf(const ModelIndex& index);

/// The values of any graph whose elements may depend on those of the sources, and they themselves.
/// What reads only their shapes is left out.
ValueSet dependantsOf(const TypedGraph& types, std::span<const ValueId> sources);

/// For each value of the main graph, the tolerance of the narrowest float on the way to it. The
/// way ends at values that are `exact`.
std::unordered_map<ValueId, double> tolerancesOf(const TypedGraph& types,
                                                 const std::function<bool(ValueId)>& isExact);

/// Whether an activation computes a value of the main graph, or what that is only moved from.
bool comesFromActivation(const TypedGraph& types, ValueId value);

/// The traits of a node of the main graph.
const Traits& traitsAt(const TypedGraph& types, NodeId node);

} // namespace fixpoint
