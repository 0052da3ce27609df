#pragma once

#include "core/transform/quantise/quantise.h"
#include "core/transform/quantise/recipe.h"

namespace fixpoint {

/// What suits the model, the target and the runtime, where the user has not said. It notes in the
/// draft what it has assumed, and throws a Refusal for what cannot be done.
Recipe recipeFor(const Quantise& request, std::span<const Layer> layers, Draft& draft);

} // namespace fixpoint
