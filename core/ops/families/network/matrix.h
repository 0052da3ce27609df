#pragma once

#include "core/ops/rule_context.h"

namespace fixpoint {

/// NumPy's matmul of two shapes of rank 1 or more. The words name them in messages.
Shape matMulShape(RuleContext& node, Shape a, Shape b, std::string_view aName,
                  std::string_view bName);

/// The same for two inputs; nothing where a rank is unknown.
std::optional<Shape> matMulShape(RuleContext& node, std::size_t a, std::size_t b);

/// Checks a node with Gemm's transA and transB, and gives the shape of its result. Input `c` may
/// be left out.
Shape gemmShape(RuleContext& node, std::size_t a, std::size_t b, std::size_t c);

} // namespace fixpoint
