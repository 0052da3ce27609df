#pragma once

#include "core/edit/draft.h"
#include "core/infer/types/typed_graph.h"

namespace fixpoint {

/// A model with no nodes, to start from.
Model emptyModel();

/// Some nodes of one graph as a model of their own, with the constants and functions that they
/// use. What else they read are its inputs, and what leaves them are its outputs.
Model fragmentOf(const TypedGraph& types, std::span<const NodeId> nodes);

/// Copies the functions that the draft's nodes from `first` on call, and that it lacks.
void copyCalledFunctions(const Model& source, Draft& draft, std::size_t first);
/// Puts a reworked fragment of one node in that node's place.
void replaceByFragment(Draft& draft, NodeId node, const Model& fragment);

/// Reads a model in ONNX text, or only its graph, or only some nodes; those are taken to be in the
/// opsets of `target`. An error is a clause that starts with "it".
Result<Model> parseNodes(std::string_view text, const Model& target);
/// The same for pasting, with a sentence for an error.
Result<Model> parseFragment(std::string_view text, const Model& target);

} // namespace fixpoint
