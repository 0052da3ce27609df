#pragma once

#include "core/ir/model.h"

namespace fixpoint {

/// An entry of a node's metadata_props.
std::optional<std::string> metadataOf(const Node& node, std::string_view key);

} // namespace fixpoint
