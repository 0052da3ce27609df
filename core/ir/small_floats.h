#pragma once

#include "core/ir/dtype.h"

namespace fixpoint {

/// The number that the bits of a float type stand for.
double decodeFloat(DType dtype, std::uint64_t bits);

/// The bits of the nearest number. Types narrower than 16 bits saturate, as ONNX's Cast does.
std::uint64_t encodeFloat(DType dtype, double number);

inline double roundedTo(DType dtype, double number)
{
    return decodeFloat(dtype, encodeFloat(dtype, number));
}

} // namespace fixpoint
