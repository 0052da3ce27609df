#pragma once

#include "core/run/runner.h"

// How a run sees inside a model. The runner has an operator of its own, which appends its input to
// a file. Outputs would not do: they cannot lie in bodies, and all stay in memory until the end.

namespace fixpoint {

inline constexpr const char* observerDomain = "fixpoint.runner";
inline constexpr const char* observerName = "Observe";
/// The number of the value that it reads.
inline constexpr const char* observerAttribute = "value";

/// A value of a type that the operator cannot take becomes an output, if it is in the main graph.
Model withObservers(Model model, std::span<const std::pair<ValueId, Type>> values);

} // namespace fixpoint
