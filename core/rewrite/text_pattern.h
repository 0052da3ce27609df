#pragma once

#include "core/rewrite/rewriter.h"

namespace fixpoint {

/// A pattern from two lists of nodes in ONNX text, in the opsets of `target`:
///
///     textPattern("divide", "r = Reciprocal (y)  z = Mul (x, r)", "z = Div (x, y)", model)
///
/// `find` is a NodePattern. Its last node is replaced, and the others go where nothing else reads
/// them. `with` may also be just an operator, which then reads all that `find` leaves open.
Result<Pattern> textPattern(std::string name, std::string_view find, std::string_view with,
                            const Model& target,
                            std::function<bool(const Model&, NodeId)> mayReplace = {});

/// The nodes of each match, the last node of `find` first.
Result<std::vector<std::vector<NodeId>>> matchesOf(const ModelIndex& index, std::string_view find);

/// With `*` for any text and `?` for one character.
bool fitsGlob(std::string_view glob, std::string_view name);

} // namespace fixpoint
