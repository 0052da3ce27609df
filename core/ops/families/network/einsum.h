#pragma once

namespace fixpoint {

class RuleContext;

void einsum(RuleContext& node);

} // namespace fixpoint
