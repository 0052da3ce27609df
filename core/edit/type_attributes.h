#pragma once

#include "core/edit/draft.h"

namespace fixpoint {

/// Sets the attributes that say which element type a node gives, where its operator has any.
void setResultType(Draft& draft, NodeId id, DType dtype);

} // namespace fixpoint
