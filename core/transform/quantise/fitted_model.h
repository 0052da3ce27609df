#pragma once

#include "core/transform/quantise/rungs.h"

namespace fixpoint {

/// For each layer, the position of its rung.
using Widths = std::vector<std::size_t>;

/// A float model with every way to store each of its layers.
struct FittedModel {
    ModelIndex index;
    std::vector<Layer> layers;
    Activations activations;
    /// For each layer.
    std::vector<std::vector<Rung>> rungs;

    /// With `isCompact`, biases and other long vectors are stored in float16, and inner values get
    /// short names.
    Model at(const Widths& widths, bool isCompact, const Context& context) const;

    /// For each layer, the harm to the outputs where it alone is at its narrowest. One model with
    /// an If around each layer is loaded, and run once for each layer and sample.
    std::vector<double> measureHarms(const Calibration& calibration, double multiplications,
                                     const Context& context) const;
};

} // namespace fixpoint
