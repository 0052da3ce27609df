#pragma once

#include "core/ir/model_index.h"

namespace fixpoint {

/// Where these nodes all lie near the model's end, or all near its start: a sentence, after a
/// space, that names the values to cut at. Else empty.
std::string adviceOnCut(const ModelIndex& index, const std::set<NodeId>& nodes);

} // namespace fixpoint
