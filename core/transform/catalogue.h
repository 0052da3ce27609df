#pragma once

#include "core/edit/edit.h"

namespace fixpoint {

/// Every edit with its default arguments, by name.
std::span<const Edit> allEdits();
std::optional<Edit> findEdit(std::string_view name);

} // namespace fixpoint
