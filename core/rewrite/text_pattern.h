#pragma once

#include "core/rewrite/rewriter.h"

namespace fixpoint {

/// A pattern from two lists of nodes in ONNX text, in the opsets of `target`:
///
///     textPattern("divide", "r = Reciprocal (y)  z = Mul (x, r)", "z = Div (x, y)", model)
///
/// The last node of `find` is replaced, and the others go where nothing else reads them. A name
/// that `find` reads and does not define stands for any value, and `@name` for any value of an
/// attribute. Other attributes must be equal, and a Constant matches an equal constant.
Result<Pattern> textPattern(std::string name, std::string_view find, std::string_view with,
                            const Model& target);

} // namespace fixpoint
