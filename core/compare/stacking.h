#pragma once

#include "core/compare/bench.h"

namespace fixpoint {

/// Holds one run of the own model on three samples against three runs of the other. Gives a verdict
/// for each pair of outputs. `ordinary` is a bout in which both have run.
std::vector<OutputVerdict> judgeStacked(const Pairing& pairing, const Stacking& stacking,
                                        const Bout& ordinary, const VerifyOptions& options,
                                        const Context& context);

} // namespace fixpoint
