#pragma once

#include "core/infer/types/scope_pass.h"

// A type pass that takes from an earlier one whatever an edit cannot have changed.

namespace fixpoint {

/// False where the sizes, opsets or functions are others, or where values are not produced once
/// and in order.
bool canUpdate(const Pass& pass, const EarlierPass& earlier);

/// Fills `types` through `scope`, as its `run` would.
void updateMainScope(const Pass& pass, const EarlierPass& earlier, ScopePass& scope,
                     ScopeTypes& types);

} // namespace fixpoint
