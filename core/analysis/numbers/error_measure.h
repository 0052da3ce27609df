#pragma once

#include "core/ir/tensor.h"

// How far two tensors of equal size are apart, whatever their shapes.

namespace fixpoint {

/// The Euclidean norm of the difference, as a share of that of `expected`. It is infinite where
/// just one side is not finite. Elements that a mask has made huge on both sides do not count.
double relativeError(std::span<const double> actual, std::span<const double> expected);
/// Reads them block by block. Throws a Refusal where they cannot be read.
double relativeError(const Tensor& actual, const Tensor& expected);

/// A few elements, from places that depend only on the tensor's size.
std::vector<double> sampleOf(const Tensor& tensor);

/// The orders of the axes of `other` that give it the shape of `own`.
std::vector<std::vector<std::size_t>> layoutsBetween(const Tensor& own, const Tensor& other);

/// Whether they differ only by a scale and a shift for each channel, as where a runtime has folded
/// a bias or a normalisation into the layer before it.
bool differByChannel(const Tensor& actual, const Tensor& expected);

} // namespace fixpoint
