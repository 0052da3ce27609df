#pragma once

#include "core/transform/quantise/grid.h"
#include "core/transform/quantise/static_ranges.h"

namespace fixpoint {

/// One way to store a layer. Its rungs go from the narrowest up to float32.
struct Rung {
    Scheme scheme = Scheme::Float;
    Grid grid;
    Codes codes;
    /// Of its weights and scales in the file.
    double bytes = 0;
    /// The squared error of the layer's own result, as a share.
    double error = 0;
    /// That error before each method was applied.
    std::map<Method, double> errorBefore;
};

/// All that the static form knows of activations.
struct Activations {
    IntegerChain chain;
    ActivationScales scales;

    /// Null where no sample has reached the value.
    const ActivationScale* scaleOf(ValueId value) const;
};

/// Safe to call from several threads.
std::vector<Rung> rungsOf(const Layer& layer, const ModelIndex& index,
                          const Calibration& calibration, const Activations& activations,
                          const Recipe& recipe);

/// The bias that a static layer adds as int32; nothing where it has none, or one that stays
/// float32.
std::optional<Floats> integerBiasOf(const Layer& layer, const Node& reader,
                                    const ModelIndex& index);

} // namespace fixpoint
