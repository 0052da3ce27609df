#pragma once

#include "core/infer/typed_graph.h"

// Writing inferred types into a model. The types must be inferred without bindings or facts.

namespace fixpoint {

/// Declares the type of every value, and sorts the nodes.
Model withInferredTypes(const TypedGraph& types);

/// Rewrites the declarations of these values.
Model withRefreshedDeclarations(const TypedGraph& types, const std::set<ValueId>& values);

Model withSortedNodes(const ModelIndex& index);

} // namespace fixpoint
