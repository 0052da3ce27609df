#pragma once

#include "core/layout/diagram.h"

// The steps that a fresh layout and a patch share.

namespace fixpoint {

/// The boxes in topological order, and the edges. Nothing has a size or a place yet.
/// `modules` saves building them again.
Diagram sketchOf(const ModelIndex& index, const View& view,
                 std::shared_ptr<const ModuleTree> modules = {});

/// How a value shows in a diagram of a graph, with every module open.
enum class Depiction : std::uint8_t {
    Absent,
    Folded,   ///< inside the boxes that read it
    Terminal, ///< as a box of its own
    Computed, ///< below the box of its producer
};
Depiction depictionOf(const ModelIndex& index, GraphId graph, ValueId value);

/// Adds the boxes of some nodes, and the input and output boxes of some values. Whatever else they
/// read is there already. `values` is sorted.
void addToSketch(Diagram& diagram, const ModelIndex& index, std::span<const NodeId> nodes,
                 std::span<const ValueId> values);

void sizeBox(const Diagram& diagram, const ModelIndex& index, Box& box);

/// Cuts an edge: it starts at a new stub box instead, which is returned.
BoxId addStub(Diagram& diagram, Edge& edge);

/// The room that a box and the labels of its outputs need, side by side.
double cellWidth(const Box& box);
/// Centres a box at `x`, and spreads its ports over its cell.
void placeBox(Diagram& diagram, Box& box, double x, double top);
/// Where the `position`th of `count` edges enters a box.
Point arrivalAt(const Box& box, std::size_t position, std::size_t count);
/// The first points of an edge: out of the box, and down past the label.
void appendDeparture(const Diagram& diagram, const Port& port, std::vector<Point>& points);

} // namespace fixpoint
