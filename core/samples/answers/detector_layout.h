#pragma once

#include "core/samples/setup.h"

namespace fixpoint {

struct OutputPort {
    std::string name;
    Shape shape;
};

/// Where a detector's outputs hold its boxes and their scores.
struct DetectorLayout {
    /// One output may hold both: four numbers, any objectness, and then the classes.
    std::string boxes;
    std::string scores;
    /// For a model that has chosen its detections itself: the class of each.
    std::string classes;
    /// Whether the boxes are counted by the last axis, and not by the one before it.
    bool areBoxesInColumns = false;
    bool areScoresInColumns = false;
    BoxForm form = BoxForm::Corners;
    /// A score for any object at all, which those of the classes are multiplied by.
    bool hasObjectness = false;
    /// As in DETR, which gives one box for each object, and so needs no suppression.
    bool hasLogits = false;
    /// The class for no object.
    std::optional<std::int64_t> background;

    bool isJoined() const { return boxes == scores; }
};

/// Nothing where the shapes are not a detector's. `image` is the size that the model sees.
std::optional<DetectorLayout> detectorLayoutOf(std::span<const OutputPort> outputs, Extent image,
                                               const Setup& setup);

/// What a box of the form Grid is relative to.
struct GridCell {
    std::int64_t column = 0;
    std::int64_t row = 0;
    std::int64_t stride = 0;
};

/// One for each box, in the order of the boxes.
std::vector<GridCell> gridCellsOf(Extent image);

} // namespace fixpoint
