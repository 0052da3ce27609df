#pragma once

#include "core/layout/modules.h"

namespace fixpoint {

/// A module or a single node, while the modules are being found.
struct Part {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    /// Nothing for a node.
    std::optional<Module::Sort> sort;
    std::string name;
    /// They cover it whole.
    std::vector<Part> children;
    /// The node that a card is about.
    NodeId head;
    /// A layer of one node, such as an embedding, which must not vanish among loose nodes.
    bool standsAlone = false;
};

using Parts = std::vector<Part>;

/// A graph that is higher than this, as one column, is grouped; that is about three screens.
inline constexpr double tallestColumn = 2000;

/// Groups parts by how they are wired, for graphs whose names say too little.
class Structure {
public:
    Structure(const ModelIndex& index, std::span<const NodeId> nodes);

    /// About what they take on the canvas, one below the other.
    double heightOf(std::span<const Part> parts) const;
    /// Joins each layer with its normalisation and activation, and any node with its Quantize and
    /// Dequantize.
    Parts withCards(Parts parts) const;
    /// Groups repeated blocks, and then stages, until the parts fit into one column.
    Parts inOneColumn(Parts parts) const;
    std::string contentsOf(const Part& part) const;
    /// Moves the parts into a new module.
    static Part moduleOf(Module::Sort sort, std::span<Part> parts);

private:
    const Node& nodeAt(std::uint32_t position) const
    {
        return index_.model().nodes[nodes_[position]];
    }
    bool isReadOnlyBefore(std::uint32_t position, std::uint32_t end) const
    {
        return lastReaders_[position] < end;
    }
    std::uint32_t endOfCard(std::uint32_t head, std::uint32_t limit) const;
    Parts withRepeats(Parts parts) const;
    Parts inStages(Parts parts) const;

    const ModelIndex& index_;
    std::span<const NodeId> nodes_;
    // By position.
    /// Whether it computes from constants alone.
    std::vector<bool> isSource_;
    /// Past the end for a node that gives an output of the graph.
    std::vector<std::uint32_t> lastReaders_;
    /// How many nodes before a position are read from there on.
    std::vector<int> crossing_;
};

/// The modules that the exporter has named, with structure for what they leave ungrouped.
Parts namedParts(const ModelIndex& index, std::span<const NodeId> nodes,
                 std::vector<std::string_view> paths, const Structure& structure);

} // namespace fixpoint
