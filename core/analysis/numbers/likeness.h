#pragma once

#include "core/ir/tensor.h"

// Hints that two tensors of equal size hold one value, whatever their shapes.

namespace fixpoint {

/// A few elements, from places that depend only on the tensor's size.
std::vector<double> sampleOf(const Tensor& tensor);

/// The orders of the axes of `other` that give it the shape of `own`.
std::vector<std::vector<std::size_t>> layoutsBetween(const Tensor& own, const Tensor& other);

/// Whether they differ only by a scale and a shift for each channel, as where a runtime has folded
/// a bias or a normalisation into the layer before it.
bool differByChannel(const Tensor& actual, const Tensor& expected);

} // namespace fixpoint
