#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// A sentence for each difference outside the graphs: in versions, opset imports, descriptions, and
/// which functions there are.
std::vector<std::string> headerDifferences(const Model& before, const Model& after);

} // namespace fixpoint
