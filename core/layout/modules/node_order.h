#pragma once

#include "core/ir/model_index.h"

#include <deque>

namespace fixpoint {

/// The drawn nodes of a graph in a topological order that keeps together what belongs together,
/// each with the path of modules that its exporter gave it.
class NodeOrder {
public:
    NodeOrder(const ModelIndex& index, std::vector<NodeId> inFileOrder);

    std::vector<NodeId> nodes;
    /// By position; empty for a node without one.
    std::vector<std::string_view> paths;
    bool differsFromFile = false;

private:
    std::deque<std::string> madePaths_;
};

/// The order for an edited graph: as before, with each new node just before its first reader.
/// Nothing where the edit has made that order impossible.
std::optional<std::vector<NodeId>> orderLike(std::span<const NodeId> old, const ModelIndex& index,
                                             std::span<const NodeId> drawn);

} // namespace fixpoint
