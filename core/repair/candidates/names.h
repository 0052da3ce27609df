#pragma once

#include "core/repair/candidates/candidate.h"

namespace fixpoint {

/// About the number of characters that differ.
double differenceOfNames(std::string_view a, std::string_view b);

/// For an input or output that nothing produces.
Candidates reconnections(const Clues& clues);
/// For a value that is written twice.
Candidates separations(const Clues& clues);
/// For a name that is used twice.
Candidate renaming(const Clues& clues);

} // namespace fixpoint
