#pragma once

#include "core/ops/processor.h"

namespace fixpoint::control {

void loop(RuleContext& node);

} // namespace fixpoint::control
