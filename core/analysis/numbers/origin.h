#pragma once

#include "core/analysis/numbers/drift.h"

// From the places where two runs may part to the one that holds.

namespace fixpoint {

struct TestedOrigin : Origin {
    /// Whether the outputs are right once the witness has its partner's numbers.
    bool isConfirmed = false;
};

/// Tests the origins of a drift in turn, each by one run. Nothing where it has none.
std::optional<TestedOrigin> testOrigins(const KeptRun& run, const Drift& drift, double tolerance,
                                        const RunSettings& settings, const Context& context);

/// Follows an origin into the bodies of its node, or into the function that it calls, as deep as
/// the other run has their like. `partner` is the other side's name for a result of that node.
NodeId originInside(const KeptRun& run, NodeId node, const KeptRun& other, std::string_view partner,
                    double tolerance, const Context& context);

} // namespace fixpoint
