#pragma once

#include "core/ir/model.h"

// Small models with seeded weights, of the sorts that are quantised.

namespace fixpoint::test {

/// The layers "first", "second" and "head". Three channels of the input of "second" are far larger
/// than the rest.
Model perceptronWithOutliers(unsigned seed = 1);
/// Four convolutions around a residual sum, one of them by groups, and a head.
Model residualNet();
/// With a cache, and its embedding stored a second time as the transposed weights of "head".
Model tiedDecoder();

/// Twelve .npz files of random inputs, in a new folder.
std::filesystem::path writeRandomSamples(const std::filesystem::path& folder, const Model& model);

} // namespace fixpoint::test
