#pragma once

#include "core/ir/model.h"

// What a model says to people only, and ONNX text has no place for.

namespace fixpoint {

/// Whether ONNX text can spell the name without quotes.
bool isPlainName(std::string_view name);
/// ONNX text cannot quote the name of a body. This is the nearest one that needs no quotes.
std::string plainBodyName(std::string_view name);

/// Whether a node, value or graph has a doc string or metadata, or a body a name that is not plain.
bool hasRemarks(const Model& model);

} // namespace fixpoint
