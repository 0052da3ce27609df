#pragma once

#include "core/infer/analysis.h"
#include "core/layout/diagram.h"

// A diagram with its converged types, as a file. `scope` is none for a function that is never
// called.

namespace fixpoint {

std::string toSvg(const Diagram& diagram, const Analysis& analysis, ScopeId scope);
/// Without geometry, for Graphviz's own tools.
std::string toDot(const Diagram& diagram, const Analysis& analysis, ScopeId scope);

} // namespace fixpoint
