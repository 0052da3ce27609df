#pragma once

#include "core/ops/registry.h"
#include "core/ops/rule_context.h"

namespace fixpoint {

/// Checks a node against its operator's signature, and runs the operator's rule.
Outcome evaluate(const Operator& op, const NodeView& node, RuleHost& host);

} // namespace fixpoint
