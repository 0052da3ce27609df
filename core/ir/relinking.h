#pragma once

#include "core/ir/links.h"

namespace fixpoint {

/// The links of `model`, made by copying those of an earlier snapshot and mending them where the
/// `edited` nodes are. Nothing where the edit reaches a body or the lists of inputs and outputs, or
/// where a snapshot is out of order or defines a value twice.
std::optional<Links> relinked(const Model& model, const Model& earlier, const Links& earlierLinks,
                              std::span<const NodeId> edited);

} // namespace fixpoint
