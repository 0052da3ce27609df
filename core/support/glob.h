#pragma once

#include <string_view>

namespace fixpoint {

/// With `*` for any text and `?` for one character.
bool fitsGlob(std::string_view glob, std::string_view name);

} // namespace fixpoint
