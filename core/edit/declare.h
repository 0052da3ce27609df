#pragma once

#include "core/infer/types/typed_graph.h"

// Writing inferred types into a model. The types must be inferred without bindings or facts.

namespace fixpoint {

/// Declares the type of every value, and sorts the nodes.
Model withInferredTypes(const TypedGraph& types);

/// Rewrites the declarations of these values.
Model withRefreshedDeclarations(const TypedGraph& types, const std::set<ValueId>& values);

/// Rewrites what is stale, but for the values in `kept`, and declares outputs that have no type.
/// The types must be inferred with `staleBeforeEdits`, so that a stale type is no error.
Model withCurrentDeclarations(const TypedGraph& types, const std::set<ValueId>& kept = {});

Model withSortedNodes(const ModelIndex& index);

/// What is true of a value in every call of its function; unknown for no value.
Type commonType(const TypedGraph& types, ValueId value);
/// The type to declare for a value.
Type declarableType(const TypedGraph& types, ValueId value);
/// A declaration holds a formula as a name, just as one that was read from a file.
Dim asDimParam(Dim dim);

} // namespace fixpoint
