#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <vector>

namespace fixpoint {

/// The lines of a file in UTF-8, without the spaces around them. Empty lines at its end are none.
Result<std::vector<std::string>> readLines(const std::filesystem::path& file);

} // namespace fixpoint
