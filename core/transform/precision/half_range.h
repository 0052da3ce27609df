#pragma once

#include "core/ir/tensor.h"

namespace fixpoint {

/// What float16 or bfloat16 makes of the numbers of a constant.
class HalfRange {
public:
    explicit HalfRange(DType dtype);

    DType dtype() const { return dtype_; }
    /// Up to this, it has every whole number.
    int greatestCount() const { return 1 << significantBits_; }
    /// Half the range is kept free, since a mask at its end overflows once a score is added.
    double largest() const { return largest_; }

    /// Whether one number, such as a bound, a factor or an epsilon, still serves once it is
    /// rounded.
    bool fits(double number) const;
    /// The same for a tensor. Of several elements, tiny ones may vanish beside the largest.
    bool fits(const Tensor& tensor) const;
    /// The same, where each element matters by itself, as that of a divisor does.
    bool eachFits(const Tensor& tensor) const;
    /// Whether all elements lie so far from 0 that the fractions of data near them are dropped.
    bool isLargeOffset(const Tensor& tensor) const;

private:
    bool isInRange(double magnitude) const;
    bool isExact(double number) const;
    bool losesDistanceFromOne(double magnitude) const;

    DType dtype_;
    int significantBits_ = 11;
    double smallestNormal_ = 0x1p-14;
    double largest_ = 0x1p15;
};

} // namespace fixpoint
