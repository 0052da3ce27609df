#pragma once

#include "core/ir/tensor.h"

// What float16 makes of the numbers of a constant.

namespace fixpoint {

/// Whether one number, such as a bound, a factor or an epsilon, still serves once it is rounded.
bool fitsHalf(double number);
/// The same for a tensor. Of several elements, tiny ones may vanish beside the largest.
bool fitsHalf(const Tensor& tensor);
/// The same, where each element matters by itself, as that of a divisor does.
bool eachFitsHalf(const Tensor& tensor);
/// Whether all elements lie so far from 0 that float16 drops the fractions of data near them.
bool isLargeOffset(const Tensor& tensor);

} // namespace fixpoint
