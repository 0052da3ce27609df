#pragma once

#include "core/analysis/numbers/live_run.h"

// A run in words, and where to stop in it.

namespace fixpoint {

/// A test of a value's numbers, such as `max > 1e4`.
struct RunCondition {
    enum class Quantity { Max, Min, Abs, Mean, Error, NaN, Inf };

    Quantity quantity = Quantity::Max;
    bool isAbove = true;
    double bound = 0;
    /// As it was typed.
    std::string text;

    bool holdsFor(const LiveValue& value) const;
};

/// Reads "nan", "inf", or one of max, min, abs, mean and error with < or > and a number, which may
/// be a percentage.
Result<RunCondition> parseRunCondition(std::string_view text);

struct RunBreakpoint {
    /// Without one, it stops at each node that meets the condition while none of its inputs does.
    ValueId value;
    RunCondition condition;
};

/// The run node by node. It breaks at the breakpoints, where a NaN or an infinity first shows, and
/// where a node adds more error than the tolerance.
std::vector<Rewrite> stepsOf(const LiveRun& run, std::span<const RunBreakpoint> breakpoints);

/// For an edge: "-1.2 … 3.4", "= 7" or "3 NaN".
std::string numbersInBrief(const Statistics& numbers);

/// How a value stands to the other side and, for an output, to the run before any change. Empty
/// where there is nothing to say.
std::string standingOf(const LiveRun& run, ValueId value);

/// "zeros", a file's name, or "the other side's numbers".
std::string toString(const Change& change);

} // namespace fixpoint
