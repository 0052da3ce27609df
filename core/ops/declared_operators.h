#pragma once

#include "core/ops/registry.h"

namespace fixpoint {

/// Adds the operators that a text declares, one a line:
///
///     example.Fold(X: T[N, C, H, W]) -> (Y: T[N, block*block*C, H//block, W//block]) macs = N*C
///
/// A name in a formula is an axis of an input, or else an integer attribute. An error is a clause
/// that names the line.
Result<Registry> withDeclaredOperators(Registry registry, std::string_view text);

} // namespace fixpoint
