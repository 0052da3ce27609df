#pragma once

#include "core/analysis/cost/timed_kernel.h"
#include "core/ir/model.h"

// The events of ONNX Runtime's profiler, added up by kernel.

namespace fixpoint {

struct RecordedKernel : TimedKernel {
    /// The position of the kernel whose body it runs in.
    std::optional<std::size_t> parent;
};

struct Recording {
    /// In the order in which they first start. They have no node and no origin yet.
    std::vector<RecordedKernel> kernels;
    /// The microseconds of a run outside all kernels.
    double rest = 0;
};

/// Of several runs, the first counts as warm-up. Throws a Refusal for another kind of file.
Recording readRecording(const std::string& text, const Model& model);

} // namespace fixpoint
