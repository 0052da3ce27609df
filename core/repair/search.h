#pragma once

#include "core/repair/cone.h"
#include "core/repair/examiner.h"

namespace fixpoint {

/// The changes that resolve a problem, the best first. `cone` is that of its node. With a
/// reference model, its layers count as twins too.
std::vector<Examined> searchFixes(const TypedGraph& types, const Problem& problem, const Cone& cone,
                                  const Excerpt* excerpt, const Model* reference, Candidates given,
                                  const std::stop_token& stop);

} // namespace fixpoint
