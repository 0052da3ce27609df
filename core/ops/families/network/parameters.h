#pragma once

#include "core/ops/rule_context.h"

// Checks for the inputs that accompany a layer's data. One that is left out passes them all.

namespace fixpoint {

/// A size that an axis must have, and the words for it; none for a plain number.
struct Expected {
    Dim size;
    std::string_view meaning;
};

/// Requires an input to have exactly these axes, and gives for each the size that says more.
Shape requireShape(RuleContext& node, std::size_t input, const std::vector<Expected>& axes);

/// Requires a scale or zero point to have one element, or to be a vector of `each`.
void requireOneOrEach(RuleContext& node, std::size_t input, const Expected& each);

/// Requires an input that is connected to have one element.
void requireSingle(RuleContext& node, std::size_t input);

} // namespace fixpoint
