#pragma once

#include "core/rewrite/rewriter.h"

namespace fixpoint {

/// A pattern from two lists of nodes in ONNX text, in the opsets of `target`:
///
///     textPattern("divide", "r = Reciprocal (y)  z = Mul (x, r)", "z = Div (x, y)", model)
///
/// The last node of `find` is replaced, and the others go where nothing else reads them. A name
/// that `find` reads and does not define stands for any value, and `@name` for any value of an
/// attribute. Other attributes must be equal, and a Constant matches an equal constant. `with`
/// may also be just an operator, which then reads all that `find` leaves open.
Result<Pattern> textPattern(std::string name, std::string_view find, std::string_view with,
                            const Model& target,
                            std::function<bool(const Model&, NodeId)> mayReplace = {});

/// The nodes of each match, the last node of `find` first.
Result<std::vector<std::vector<NodeId>>> matchesOf(const ModelIndex& index, std::string_view find);

/// With `*` for any text and `?` for one character.
bool fitsGlob(std::string_view glob, std::string_view name);

} // namespace fixpoint
