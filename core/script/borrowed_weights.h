#pragma once

#include "core/ir/model.h"

// A copy of a model need not repeat the weights that a saved relative of it has on disk already.

namespace fixpoint {

/// Puts a small reference in place of each weight that `lender` shares. The result is only good
/// for saving, and for `withWeightsFrom`.
Model withoutWeightsOf(Model model, const Model& lender);

/// The inverse. `lender` may have been saved and loaded since.
Result<Model> withWeightsFrom(Model model, const Model& lender);

} // namespace fixpoint
