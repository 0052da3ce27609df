#pragma once

#include "core/infer/types/type_pass.h"

#include <functional>

namespace fixpoint {

/// An exporter writes "squeeze this axis if it is 1" as an If whose branches differ in rank, though
/// the nodes after it mostly work with one rank only. This tries both branches of the first few
/// such guards, and gives the types with those taken that alone can run; nothing where there is
/// none.
///
/// `inferWith` repeats the pass that gave `open`, with some branches taken.
std::optional<ScopeTypes>
withGuardsDecided(const ModelIndex& index, const ScopeTypes& open,
                  const std::function<ScopeTypes(const TakenBranches&)>& inferWith);

} // namespace fixpoint
