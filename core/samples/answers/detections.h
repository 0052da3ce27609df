#pragma once

#include "core/samples/answers/answer.h"
#include "core/samples/answers/detector_layout.h"

namespace fixpoint {

/// Decodes the first sample's boxes, and keeps those that score well enough and that no better one
/// of their class overlaps. Throws a Refusal where the outputs do not have that layout.
std::vector<Detection> detectionsIn(const NamedTensors& outputs, const DetectorLayout& layout,
                                    const Framing& framing, const Setup& setup);

} // namespace fixpoint
