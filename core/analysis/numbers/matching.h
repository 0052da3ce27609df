#pragma once

#include "core/analysis/numbers/drift.h"

namespace fixpoint {

struct Partner {
    const Counterpart* other = nullptr;
    std::vector<std::size_t> layout;
    double error = 0;
    /// The greatest error among the nearest values above that have a partner.
    double inherited = 0;
};

/// For the values of the main graph that have one.
std::unordered_map<ValueId, Partner> partnersOf(const KeptRun& run, const Counterparts& others,
                                                double tolerance, const Context& context);

} // namespace fixpoint
