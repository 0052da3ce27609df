#pragma once

#include "core/infer/sizes/input_sizes.h"

namespace fixpoint {

enum class Agreement { Agrees, StaleShape, WrongType };

/// Holds a declared type against the inferred one. What either leaves open agrees.
Agreement compareDeclared(const Type& declared, const Type& inferred, const InputSizes& sizes);

/// `inferred`, with what it does not know of the element type and rank taken from `declared`.
Type completedBy(const Type& inferred, const Type& declared);

} // namespace fixpoint
