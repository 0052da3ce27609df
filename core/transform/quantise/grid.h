#pragma once

#include "core/transform/quantise/matrices.h"

// Rounding a matrix of weights to a few bits.

namespace fixpoint {

using Codes = Eigen::Matrix<std::int8_t, Eigen::Dynamic, Eigen::Dynamic>;

/// The numbers that weights can become: (code - zero) * scale. Each row has a scale and a zero for
/// each block of columns.
struct Grid {
    float leastCode = 0;
    float greatestCode = 0;
    Index blockSize = 1;
    Eigen::ArrayXXf scales;
    Eigen::ArrayXXf zeros;
    /// Whether float16 holds every scale.
    bool hasHalfScales = false;

    /// Rounds the scales to float16, if that has their range.
    void halveScales();
    Matrix weightsOf(const Codes& codes) const;
};

/// Codes from `-greatestCode` to `greatestCode`, which reach the largest weight of each block.
Grid symmetricGrid(const Matrix& weights, Index blockSize, float greatestCode);
/// Codes from 0 to 15, which reach from the least to the greatest weight of each block.
Grid fourBitGrid(const Matrix& weights, Index blockSize);
/// The same with the ranges that give the least error, where each column counts by its importance.
Grid searchedFourBitGrid(const Matrix& weights, Index blockSize, const Floats& importance);

Codes roundToNearest(const Matrix& weights, const Grid& grid);

/// Rounds one column after another, and lets the later ones make up for its error as far as the
/// layer's inputs go together. This is GPTQ, in the form that needs a single factorisation.
class ErrorFeedback {
public:
    /// The inputs are columns.
    explicit ErrorFeedback(const Matrix& inputs);

    Codes round(const Matrix& weights, const Grid& grid) const;

private:
    /// The columns by rising power. They are rounded from the last to the first.
    std::vector<Index> order_;
    /// Below the diagonal, the share of a later column's error that an earlier one takes.
    Matrix shares_;
};

} // namespace fixpoint
