#include "core/transform/processing/detection_nodes.h"

#include "core/tensor/tensor_data.h"

#include <cfloat>

namespace fixpoint {

void splitJoinedOutput(NodeWriter& nodes, const DetectorLayout& layout)
{
    nodes.integers("number_axis", {layout.areBoxesInColumns ? 1 : 2});
    nodes.integers("box_start", {0});
    nodes.integers("box_end", {4});
    nodes.integers("class_start", {layout.hasObjectness ? 5 : 4});
    nodes.integers("class_end", {INT64_MAX});
    nodes.name("boxes", nodes.write("raw_boxes = Slice (joined, box_start, box_end, number_axis)"));
    nodes.name("scores",
               nodes.write("class_scores = Slice (joined, class_start, class_end, number_axis)"));
    if (layout.hasObjectness)
        nodes.name("scores",
                   nodes.write(R"(objectness = Slice (joined, box_end, class_start, number_axis)
                                  object_scores = Mul (scores, objectness))"));
}

void decodeGrid(NodeWriter& nodes, std::span<const GridCell> cells)
{
    std::vector<std::int64_t> places;
    std::vector<std::int64_t> strides;
    for (const GridCell& cell : cells) {
        places.append_range(std::array{cell.column, cell.row});
        strides.push_back(cell.stride);
    }
    nodes.constant("cells", tensorOfIntegers(DType::Float32, {std::ssize(cells), 2}, places));
    nodes.constant("strides", tensorOfIntegers(DType::Float32, {std::ssize(cells), 1}, strides));
    nodes.integers("first_two", {0, 1});
    nodes.integers("last_two", {2, 3});
    nodes.name("boxes", nodes.write(R"(offsets = Gather <axis = 2> (boxes, first_two)
                                       log_sizes = Gather <axis = 2> (boxes, last_two)
                                       centres = Add (offsets, cells)
                                       sizes = Exp (log_sizes)
                                       in_cells = Concat <axis = 2> (centres, sizes)
                                       in_pixels = Mul (in_cells, strides))"));
}

void hideClass(NodeWriter& nodes, std::int64_t hidden, std::int64_t classes)
{
    std::vector<double> penalties(static_cast<std::size_t>(classes));
    penalties.at(static_cast<std::size_t>(hidden)) = -HUGE_VAL;
    nodes.constant("background", tensorOfReals(DType::Float32, {classes, 1}, penalties));
    nodes.name("scores", nodes.write("without_background = Add (scores, background)"));
}

void gatherDetections(NodeWriter& nodes, std::int64_t count, bool hasCentres)
{
    nodes.real("unselected", -FLT_MAX);
    nodes.real("nothing", 0);
    nodes.integers("no_class", {-1});
    nodes.integers("one_row", {0, -1});
    nodes.integers("one_column", {0, 0, 1});
    nodes.integers("four_columns", {1, 1, 4});
    nodes.integers("spare_places", {0, 0, 0, count});
    nodes.integers("count", {count});
    nodes.integers("box_axis", {2});
    // The selection has no fixed size, so it only marks places among all scores.
    nodes.name("corners", nodes.write(R"(
        score_shape = Shape (scores)
        blank = Expand (unselected, score_shape)
        selected_scores = GatherND (scores, selected)
        marked = ScatterND (blank, selected, selected_scores)
        marked_row = Reshape (marked, one_row)
        long_enough = Pad (marked_row, spare_places, unselected)
        best_scores, best_places = TopK (long_enough, count)
        box_count = Gather (score_shape, box_axis)
        best_classes = Div (best_places, box_count)
        box_numbers = Mod (best_places, box_count)
        box_column = Reshape (box_numbers, one_column)
        box_places = Expand (box_column, four_columns)
        best_boxes = GatherElements <axis = 1> (boxes, box_places))"));
    if (hasCentres) {
        constexpr std::array<double, 16> sums{1,    0, 1,   0, 0, 1,    0, 1,
                                              -0.5, 0, 0.5, 0, 0, -0.5, 0, 0.5};
        nodes.constant("centres_to_corners", tensorOfReals(DType::Float32, {4, 4}, sums));
        nodes.write("corners = MatMul (best_boxes, centres_to_corners)");
    }
    nodes.write(R"(is_found = Greater (best_scores, unselected)
                   found_column = Reshape (is_found, one_column)
                   detected_boxes = Where (found_column, corners, nothing)
                   detected_scores = Where (is_found, best_scores, nothing)
                   detected_classes = Where (is_found, best_classes, no_class))");
}

} // namespace fixpoint
