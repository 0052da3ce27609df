#pragma once

#include "core/dim/dim.h"

#include <string_view>

namespace fixpoint {

/// Gives the dim that a name stands for, or nothing where the name has no meaning.
using NameLookup = std::function<std::optional<Dim>(std::string_view)>;

/// Reads a formula in the syntax that `toString` writes. Fails on any other text or name.
std::optional<Dim> parseFormula(std::string_view text, const NameLookup& lookUp);

/// Whether a name can stand in a formula without quotes.
bool isIdentifier(std::string_view name);

} // namespace fixpoint
