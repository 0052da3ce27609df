#pragma once

#include "core/analysis/numbers/verify.h"

// The judge holds outputs against arrays. Those of inner values can only make its verdict worse.

namespace fixpoint {

/// The verification must have its judgement and its drift against these arrays.
void weighInnerArrays(const Counterparts& arrays, const VerifyOptions& options,
                      Verification& verification);

/// The module that a value's array is named after: its name, without any remark in brackets. Empty
/// where the array only has the name of a value.
std::string moduleOf(const ValueDrift& drift, const ModelIndex& index);

} // namespace fixpoint
