#pragma once

#include "core/samples/answers/detector_layout.h"
#include "core/transform/processing/node_writer.h"

// The parts of `add_nms`. They read and set the writer's `boxes` and `scores`.

namespace fixpoint {

/// Takes both out of `joined`, in the same order of axes.
void splitJoinedOutput(NodeWriter& nodes, const DetectorLayout& layout);
/// For `boxes` as [batch, box, 4]. They become centres and sizes in pixels.
void decodeGrid(NodeWriter& nodes, std::span<const GridCell> cells);
/// For `scores` as [batch, class, box].
void hideClass(NodeWriter& nodes, std::int64_t hidden, std::int64_t classes);
/// Writes `detected_boxes`, `detected_scores` and `detected_classes` for the best of `selected`.
void gatherDetections(NodeWriter& nodes, std::int64_t count, bool hasCentres);

} // namespace fixpoint
