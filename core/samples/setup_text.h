#pragma once

#include "core/samples/setup.h"

namespace fixpoint {

/// What it does with each sort of sample that it knows of, in a few sentences.
std::vector<std::string> summaryOf(const Setup& setup);

} // namespace fixpoint
