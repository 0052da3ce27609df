#pragma once

#include "core/compare/judge.h"
#include "core/transform/precision/half_precision.h"

namespace fixpoint {

struct Float16Search {
    ConvertToFloat16 conversion;
    Judgement judgement;
    bool meetsTolerance = false;
    /// Among the nodes that compute floats, and among the elements of the weights.
    double singleNodes = 0;
    double singleWeights = 0;
    int runs = 0;
};

/// Looks for the fewest nodes to keep in float32 with which the judge has no objection.
Result<Float16Search> searchFloat16(const Model& model, const VerifyOptions& options,
                                    const Context& context);

std::string toString(const Float16Search& search);

} // namespace fixpoint
