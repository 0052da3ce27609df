#pragma once

#include "core/infer/analysis.h"

// The trace in few words: what happens at many nodes alike is told once.

namespace fixpoint {

/// The positions, in the trace, of events of one iteration that do the same at the same operator.
using LikeEvents = std::vector<Step>;

/// Of the events from one step up to another, the newest iteration first.
std::vector<LikeEvents> likeChangesIn(const Analysis& analysis, Step from, Step to);
std::vector<LikeEvents> likePreferencesIn(const Analysis& analysis, Step from, Step to);

/// "78 constants move to the CPU, where Gather wants its input 'indices'".
std::string describe(const Analysis& analysis, const LikeEvents& events);

/// What an iteration has settled, and what it leaves open. They count from 1.
std::string summaryOfIteration(const Analysis& analysis, std::size_t iteration);

} // namespace fixpoint
