#pragma once

#include "core/samples/setup.h"
#include "core/transform/processing/node_writer.h"

// The parts of `preprocess` that change an input's sizes.

namespace fixpoint {

struct Resizing {
    ImageSizing sizing;
    ResizeFilter filter = ResizeFilter::Bicubic;
    /// The columns follow it.
    std::int64_t rowAxis = 2;
    /// Whether the result is rounded to whole levels from 0 to 255, as Pillow's is.
    bool holdsBytes = false;
};

/// Needs opset 18. Gives the image as the model is to see it.
ValueId addResizing(Draft& draft, ValueId image, DType dtype, const Resizing& resizing);

/// Lets an input for log-mel features take the waveform, and gives the features.
ValueId addLogMel(Draft& draft, ValueId input, const LogMel& features);

} // namespace fixpoint
