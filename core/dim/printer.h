#pragma once

#include "core/dim/dim.h"

namespace fixpoint {

/// The dim's text, in parentheses unless it is a number or a name.
std::string asOperand(Dim dim);

} // namespace fixpoint
