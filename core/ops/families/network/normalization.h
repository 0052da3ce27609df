#pragma once

#include "core/ops/rule_context.h"

namespace fixpoint {

/// Checks a normalisation of input `data` over its axes from the attribute `axis` on (the last one
/// by default), with a scale or bias in each of `parameters`. Gives the shape of its statistics.
std::optional<Shape> layerStatisticsShape(RuleContext& node, std::size_t data,
                                          std::initializer_list<std::size_t> parameters);

} // namespace fixpoint
