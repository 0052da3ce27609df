#pragma once

#include <string>

namespace fixpoint {

/// The Markdown of docs/operators.md: each operator with its opsets, kind rules and note.
std::string operatorReference();

} // namespace fixpoint
