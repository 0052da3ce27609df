#pragma once

#include "core/ops/steps/opset_step.h"

// What follows from an operator's signatures alone. Each throws a Refusal with a clause.

namespace fixpoint {

/// Moves parameters between attributes and inputs, writes out the defaults that change, and drops
/// the attributes that have their default and that `to` lacks.
void adaptToSignature(StepHost& host, LooseNode& node, const Operator& from, const Operator& to);

/// Runs the operator's rule. Nothing for a node with bodies or references, whose rule needs more.
std::optional<Outcome> outcomeOf(const StepHost& host, const LooseNode& node, const Operator& op);

/// Refuses a node that breaks a rule of its operator.
void checkAgainst(const StepHost& host, const LooseNode& node, const Operator& op);

} // namespace fixpoint
