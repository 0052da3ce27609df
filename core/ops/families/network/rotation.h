#pragma once

#include "core/ops/work.h"

namespace fixpoint {

/// A rotary embedding takes two products and a sum for each element.
inline Work rotates(const NodeView& /*node*/, const Type& output)
{
    return {{}, elementsOf(output) * Count(3)};
}

} // namespace fixpoint
