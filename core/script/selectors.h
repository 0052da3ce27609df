#pragma once

#include "core/ir/model_index.h"

namespace fixpoint {

/// For an edit whose "node" or "nodes" is {"glob": …} or {"pattern": …}: the lines that name the
/// nodes one by one. Nothing for any other. Throws a Refusal where no node fits.
std::optional<std::vector<std::string>> linesForEachNode(const ModelIndex& index,
                                                         const std::string& line);

} // namespace fixpoint
