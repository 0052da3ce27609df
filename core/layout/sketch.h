#pragma once

#include "core/layout/diagram.h"

// The steps that a fresh layout and a patch share.

namespace fixpoint {

/// The boxes in topological order, and the edges. Nothing has a size or a place yet.
/// `modules` saves building them again.
Diagram sketchOf(const ModelIndex& index, const View& view,
                 std::shared_ptr<const ModuleTree> modules = {});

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
