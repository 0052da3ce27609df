#pragma once

#include "core/analysis/numbers/counterparts.h"
#include "core/compare/judgement.h"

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
    /// As `overallError` gives it.
    double error = 0;
    /// How far that exceeds the greatest error among the inputs of its node.
    double added = 0;
    std::vector<std::string> aliases;
};

/// The partner's numbers, in the type and layout of the value's own tensor. Throws a Refusal.
Tensor expectedFor(const ValueDrift& drift, const Tensor& own);

/// A place where the numbers may first part.
struct Origin {
    NodeId node;
    /// The first value from there on that differs from its partner. No id where that has another
    /// shape, and so no partner.
    ValueId witness;
};

struct Drift {
    /// The values of the main graph that have a partner, in topological order.
    std::vector<ValueDrift> values;
    /// The first few, in that order.
    std::vector<Origin> origins;
    /// Before those: values that differ, though what is computed from them looks right. A few huge
    /// elements there may hide the error of all others, so only a run can tell.
    std::vector<Origin> earlierSuspects;

    /// Null where it has no partner.
    const ValueDrift* find(ValueId value) const;
};

/// Errors up to `tolerance` count as rounding. Throws a Refusal once it is cancelled.
Drift driftBetween(const KeptRun& run, const Counterparts& others, double tolerance,
                   const Context& context);

} // namespace fixpoint
