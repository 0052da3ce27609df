#pragma once

#include "core/analysis/numbers/counterparts.h"

// Where two runs part. Values are matched by their numbers and by the structure around them, since
// names get lost, or come to stand for something else.

namespace fixpoint {

struct ValueDrift {
    ValueId value;
    /// The other side's name for it.
    std::string partner;
    Tensor expected;
    /// The order of axes that gives `expected` this value's layout; empty where it has that.
    std::vector<std::size_t> layout;
    /// As `relativeError` gives it.
    double error = 0;
    /// How far that exceeds the greatest error among the inputs of its node.
    double added = 0;
};

struct Drift {
    /// The values of the main graph that have a partner, in topological order.
    std::vector<ValueDrift> values;
    /// Where the numbers first part; no id where they do not.
    NodeId origin;
    /// The first value from there on that differs from its partner.
    ValueId witness;

    /// Null where it has no partner.
    const ValueDrift* find(ValueId value) const;
};

/// Errors up to `tolerance` count as rounding. Throws a Refusal once it is cancelled.
Drift driftBetween(const KeptRun& run, const Counterparts& others, double tolerance,
                   const Context& context);

/// "0.35%", or "infinite".
std::string asPercent(double error);

} // namespace fixpoint
