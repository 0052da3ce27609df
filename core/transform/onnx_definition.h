#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// Turns the last node of a small model into the call of a function: the operator's definition in
/// the standard.
Result<Model> asCallOfItsDefinition(const Model& model);

} // namespace fixpoint
