#pragma once

#include "core/ops/rule_context.h"

namespace fixpoint {

/// NumPy's broadcasting of two shapes, which it requires to fit. The words name them in messages.
Shape broadcastShapes(RuleContext& node, const Shape& a, const Shape& b, std::string_view aName,
                      std::string_view bName);

/// The same for all inputs of the node; nothing where a rank is unknown.
std::optional<Shape> broadcastInputs(RuleContext& node);

/// Requires that an input broadcasts to `target` without changing it.
void requireStretchesTo(RuleContext& node, std::size_t input, const Shape& target,
                        std::string_view targetName);

} // namespace fixpoint
