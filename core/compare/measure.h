#pragma once

#include "core/ir/tensor.h"

// The one measure of error. Each of these throws a Refusal where a tensor cannot be read.

namespace fixpoint {

struct Deviation {
    /// The length of the difference, as a share of the expected tensor's. It is infinite where just
    /// one side is not finite. Entries that a mask has made huge are measured apart.
    double overall = 0;
    /// The greatest of that, and of a fifth of the same share in any one row, channel or element.
    /// For integers and texts, both are the share of the elements that differ.
    double error = 0;
    /// The same, if small parts are measured against their usual fellows, as one that is near 0 by
    /// chance should be.
    double lenientError = 0;
    /// The element that differs most, in the part that sets `error`.
    std::vector<std::int64_t> index;
    double actual = 0;
    double expected = 0;
    /// For integers, the same two with every digit.
    std::string actualDigits;
    std::string expectedDigits;
};

/// The tensors must have one shape.
Deviation deviationOf(const Tensor& actual, const Tensor& expected);

/// `Deviation::overall`, for as many numbers of any type and in any shape.
double overallError(const Tensor& actual, const Tensor& expected);
double overallError(std::span<const double> actual, std::span<const double> expected);

/// The error that rounding to this type may cause in a whole model.
double toleranceOf(DType dtype);

/// Whether it has real numbers, and its elements were kept.
bool isComparable(const Tensor& tensor);

} // namespace fixpoint
