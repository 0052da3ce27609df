#pragma once

#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// The errors in bodies that may never run. A fault of sizes there is harmless until the body runs,
/// unless it shows in what ONNX Runtime knows on loading: it checks every body then.
std::vector<Problem> loadFailures(const TypedGraph& types);

} // namespace fixpoint
