#pragma once

#include "core/run/runner.h"

// A model that is too large to load runs as a row of smaller ones. Each gets the values that those
// before it have computed, so the numbers are those of the whole.

namespace fixpoint {

/// Of the constants in all graphs.
std::uint64_t weightBytesOf(const Model& model);

using RunWhole = std::vector<Result<RunResult>> (*)(const Model& model, const RunSeries& series,
                                                    const Context& context);

/// A piece has at most `mostBytes` of weights, unless one node needs more.
std::vector<Result<RunResult>> runInPieces(const Model& model, const RunSeries& series,
                                           std::uint64_t mostBytes, RunWhole runWhole,
                                           const Context& context);

} // namespace fixpoint
