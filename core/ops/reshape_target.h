#pragma once

#include "core/ir/type.h"

namespace fixpoint {

/// For a Reshape between these shapes, where numbers can say it at every size.
std::optional<std::vector<std::int64_t>> constantTarget(const Shape& input, const Shape& output);

} // namespace fixpoint
