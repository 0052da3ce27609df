#pragma once

#include "core/edit/draft.h"
#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// A model with no nodes, to start from.
Model emptyModel();

/// Some nodes of one graph as a model of their own, with the constants and functions that they
/// use. What else they read are its inputs, and what leaves them are its outputs.
Model fragmentOf(const TypedGraph& types, std::span<const NodeId> nodes);

/// A node's fragment, with the node replaced by the simpler ones that the standard defines it by.
Result<Model> definitionOf(const TypedGraph& types, NodeId node);
/// Puts a reworked fragment of one node in that node's place.
void replaceByFragment(Draft& draft, NodeId node, const Model& fragment);

/// Reads a model in ONNX text, or only its graph, or only some nodes; those are taken to be in the
/// opsets of `target`.
Result<Model> parseFragment(std::string_view text, const Model& target);

} // namespace fixpoint
