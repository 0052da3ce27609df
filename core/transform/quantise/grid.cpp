#include "core/transform/quantise/grid.h"

#include <Eigen/Cholesky>
#include <numeric>

namespace fixpoint {
namespace {

constexpr float greatestOfFourBits = 15;

Index blockCount(const Matrix& weights, Index blockSize)
{
    return (weights.cols() + blockSize - 1) / blockSize;
}

auto blockOf(const Matrix& weights, Index blockSize, Index block)
{
    return weights
        .middleCols(block * blockSize, std::min(blockSize, weights.cols() - block * blockSize))
        .array();
}

/// Of one column.
Floats codesOf(const auto& column, const auto& scales, const auto& zeros, float least,
               float greatest)
{
    return ((column / scales).rint() + zeros).max(least).min(greatest);
}

/// A block of zeros may have any scale but 0.
Floats usableScales(const Floats& scales)
{
    const float largest = scales.maxCoeff();
    return (scales >= std::numeric_limits<float>::min())
        .select(scales, largest >= std::numeric_limits<float>::min() ? largest : 1);
}

/// With the range of a block shrunk by a factor at each end.
void setFourBitRange(const Floats& low, const Floats& high, Floats& scales, Floats& zeros)
{
    scales = usableScales((high - low) / greatestOfFourBits);
    zeros = (-low / scales).rint().min(greatestOfFourBits);
}

} // namespace

void Grid::halveScales()
{
    // Below this, float16 has fewer than six bits.
    constexpr float smallest = 0x1p-18F;
    constexpr float largest = 0x1p15F;
    hasHalfScales = scales.minCoeff() >= smallest && scales.maxCoeff() <= largest;
    if (hasHalfScales)
        scales = scales.cast<Eigen::half>().eval().cast<float>();
}

Matrix Grid::weightsOf(const Codes& codes) const
{
    Matrix weights = codes.cast<float>();
    for (Index column = 0; column < weights.cols(); ++column)
        weights.col(column) = (weights.col(column).array() - zeros.col(column / blockSize)) *
                              scales.col(column / blockSize);
    return weights;
}

Grid symmetricGrid(const Matrix& weights, Index blockSize, float greatestCode)
{
    const Eigen::ArrayXXf zeros =
        Eigen::ArrayXXf::Zero(weights.rows(), blockCount(weights, blockSize));
    Grid grid{-greatestCode, greatestCode, blockSize, zeros, zeros};
    for (Index block = 0; block < zeros.cols(); ++block)
        grid.scales.col(block) = usableScales(
            blockOf(weights, blockSize, block).abs().rowwise().maxCoeff() / greatestCode);
    return grid;
}

Grid fourBitGrid(const Matrix& weights, Index blockSize)
{
    const Eigen::ArrayXXf blank(weights.rows(), blockCount(weights, blockSize));
    Grid grid{0, greatestOfFourBits, blockSize, blank, blank};
    for (Index block = 0; block < blank.cols(); ++block) {
        const auto part = blockOf(weights, blockSize, block);
        Floats scales;
        Floats zeros;
        setFourBitRange(part.rowwise().minCoeff().min(0), part.rowwise().maxCoeff().max(0), scales,
                        zeros);
        grid.scales.col(block) = scales;
        grid.zeros.col(block) = zeros;
    }
    return grid;
}

Grid searchedFourBitGrid(const Matrix& weights, Index blockSize, const Floats& importance)
{
    constexpr auto shrinkings =
        std::to_array({1.0F, 1.04F, 0.97F, 0.94F, 0.91F, 0.88F, 0.84F, 0.8F});
    Grid grid = fourBitGrid(weights, blockSize);
    for (Index block = 0; block < grid.scales.cols(); ++block) {
        const auto part = blockOf(weights, blockSize, block);
        const Floats low = part.rowwise().minCoeff().min(0);
        const Floats high = part.rowwise().maxCoeff().max(0);
        Floats least = Floats::Constant(part.rows(), INFINITY);
        for (const float shrinking : shrinkings) {
            Floats scales;
            Floats zeros;
            setFourBitRange(low * shrinking, high * shrinking, scales, zeros);
            Floats error = Floats::Zero(part.rows());
            for (Index column = 0; column < part.cols(); ++column)
                error +=
                    importance[block * blockSize + column] *
                    ((codesOf(part.col(column), scales, zeros, 0, greatestOfFourBits) - zeros) *
                         scales -
                     part.col(column))
                        .square();
            grid.scales.col(block) = (error < least).select(scales, grid.scales.col(block));
            grid.zeros.col(block) = (error < least).select(zeros, grid.zeros.col(block));
            least = least.min(error);
        }
    }
    return grid;
}

Codes roundToNearest(const Matrix& weights, const Grid& grid)
{
    Codes codes(weights.rows(), weights.cols());
    for (Index column = 0; column < weights.cols(); ++column) {
        const Index block = column / grid.blockSize;
        codes.col(column) = codesOf(weights.col(column).array(), grid.scales.col(block),
                                    grid.zeros.col(block), grid.leastCode, grid.greatestCode)
                                .cast<std::int8_t>();
    }
    return codes;
}

ErrorFeedback::ErrorFeedback(const Matrix& inputs) : order_(static_cast<std::size_t>(inputs.rows()))
{
    // Few inputs show relations that are chance. So the fewer there are, the more the diagonal is
    // raised.
    constexpr float doubtPerColumn = 0.2F;
    constexpr float leastDamping = 0.01F;
    const Index size = inputs.rows();
    const Floats power = inputs.array().square().rowwise().sum();
    std::ranges::iota(order_, 0);
    std::ranges::stable_sort(order_, {}, [&](Index column) { return power[column]; });

    shares_ = Matrix::Zero(size, size);
    shares_.selfadjointView<Eigen::Lower>().rankUpdate(
        Matrix(inputs(order_, Eigen::placeholders::all)));
    const float doubt =
        doubtPerColumn * static_cast<float>(size) / static_cast<float>(inputs.cols());
    // The mean alone would follow a few outlying channels.
    const float usual = quantileOf(power, 0.5) + leastDamping * power.mean();
    shares_.diagonal().array() =
        shares_.diagonal().array() * (1 + leastDamping + doubt) + leastDamping * usual;
    if (Eigen::LLT<Eigen::Ref<Matrix>>(shares_).info() != Eigen::Success || !shares_.allFinite())
        shares_.setIdentity();
    for (Index column = 0; column < size; ++column)
        shares_.col(column) /= float{shares_(column, column)};
}

Codes ErrorFeedback::round(const Matrix& weights, const Grid& grid) const
{
    // Rows are rounded apart, so a band of them at a time stays in the cache.
    constexpr Index bandHeight = 512;
    constexpr Index panelWidth = 32;
    const Index size = weights.cols();
    Codes codes(weights.rows(), size);
    for (Index top = 0; top < weights.rows(); top += bandHeight) {
        const Index height = std::min(bandHeight, weights.rows() - top);
        Matrix errors(height, size);
        for (Index end = size; end > 0; end -= panelWidth) {
            const Index start = std::max<Index>(end - panelWidth, 0);
            Matrix owed =
                errors.rightCols(size - end) * shares_.block(end, start, size - end, end - start);
            for (Index turn = end - 1; turn >= start; --turn) {
                const Index column = order_[static_cast<std::size_t>(turn)];
                const auto own = weights.col(column).segment(top, height).array();
                const auto scales = grid.scales.col(column / grid.blockSize).segment(top, height);
                const auto zeros = grid.zeros.col(column / grid.blockSize).segment(top, height);
                const Floats rounded = codesOf(own + owed.col(turn - start).array(), scales, zeros,
                                               grid.leastCode, grid.greatestCode);
                codes.col(column).segment(top, height) = rounded.cast<std::int8_t>();
                errors.col(turn) = own - (rounded - zeros) * scales;
                owed.leftCols(turn - start).noalias() +=
                    errors.col(turn) * shares_.row(turn).segment(start, turn - start);
            }
        }
    }
    return codes;
}

} // namespace fixpoint
