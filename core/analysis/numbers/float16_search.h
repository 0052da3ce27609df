#pragma once

#include "core/analysis/numbers/verify.h"
#include "core/transform/precision/half_precision.h"

namespace fixpoint {

struct Float16Search {
    ConvertToFloat16 conversion;
    /// The greatest error of an output, as a share of its largest element, under real rounding.
    double error = 0;
    bool meetsTolerance = false;
    /// Among the nodes that compute floats, and among the elements of the weights.
    double singleNodes = 0;
    double singleWeights = 0;
    int runs = 0;
};

/// Looks for the fewest nodes to keep in float32, so that the outputs stay within the options'
/// tolerance, 1% by default, on their inputs.
Result<Float16Search> searchFloat16(const Model& model, const VerifyOptions& options,
                                    const Context& context);

std::string toString(const Float16Search& search);

} // namespace fixpoint
