#pragma once

#include "core/edit/draft.h"
#include "core/infer/types/typed_graph.h"

// The passes of `simplify` that turn computed values into constants.

namespace fixpoint {

/// Whether equal inputs give equal outputs, and nothing else happens.
bool isPure(const Model& model, const Node& node);

/// Folds each node whose outputs inference knows, and each Reshape target that can do without its
/// formulas.
void foldKnownContents(Draft& draft, const TypedGraph& types);

/// Has ONNX Runtime compute what depends on constants alone, where that does not inflate the file.
void evaluateConstants(Draft& draft, const TypedGraph& types);

} // namespace fixpoint
