#pragma once

#include "core/ir/tensor.h"

#include <array>

namespace fixpoint {

/// Of the finite elements, but for the two counts.
struct Statistics {
    double least = 0;
    double greatest = 0;
    double mean = 0;
    std::uint64_t finite = 0;
    std::uint64_t nans = 0;
    std::uint64_t infinities = 0;
};

/// Of the finite elements.
struct Distribution : Statistics {
    double deviation = 0;
    /// Equal bins from the least to the greatest.
    std::array<std::uint64_t, 32> histogram{};
};

/// "from -1.5 to 2, mean 0.1, 3 NaN".
std::string toString(const Statistics& statistics);

/// Some consecutive elements, as a vector. Of raw data, only those are read.
Result<std::vector<double>> realsOf(const Tensor& tensor, std::uint64_t first, std::uint64_t count);

/// Reads the tensor block by block.
Result<Statistics> statisticsOf(const Tensor& tensor);
/// It takes a second pass, which is much slower.
Result<Distribution> distributionOf(const Tensor& tensor);

/// Whether its external data cannot be read.
bool isDataMissing(const Tensor& tensor);

/// Whether type, shape and elements are the same. Data that cannot be read differs.
bool sameTensor(const Tensor& a, const Tensor& b);

} // namespace fixpoint
