#include "core/ir/small_floats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace fixpoint {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

double decodeMinifloat(std::uint64_t bits, unsigned exponentBits, unsigned fractionBits, int bias)
{
    const auto fraction = static_cast<double>(bits & ((1U << fractionBits) - 1));
    const auto exponent = static_cast<int>(bits >> fractionBits & ((1U << exponentBits) - 1));
    const double significand = std::ldexp(fraction, -static_cast<int>(fractionBits));
    const double size = exponent == 0 ? std::ldexp(significand, 1 - bias)
                                      : std::ldexp(1 + significand, exponent - bias);
    return (bits >> (exponentBits + fractionBits) & 1U) != 0 ? -size : size;
}

/// A type of at most 256 numbers is searched; a tie goes to the even bits.
std::uint64_t nearestCode(DType dtype, double number)
{
    // Far beyond the type's range, all distances would round to the same number.
    const double limit = dtype == DType::Float8E8M0 ? 0x1p127 : 1e6;
    const double target = std::clamp(number, -limit, limit);
    std::uint64_t best = 0;
    double leastError = std::numeric_limits<double>::infinity();
    for (std::uint64_t code = 0; code < 1U << static_cast<unsigned>(bitWidth(dtype)); ++code) {
        const double candidate = decodeFloat(dtype, code);
        if (std::isnan(candidate) && std::isnan(number))
            return code;
        const double error = std::abs(candidate - target);
        if (error < leastError || (error == leastError && best % 2 == 1)) {
            leastError = error;
            best = code;
        }
    }
    return best;
}

} // namespace

double decodeFloat(DType dtype, std::uint64_t bits)
{
    switch (dtype) {
    case DType::Float64:
        return std::bit_cast<double>(bits);
    case DType::Float16:
        return static_cast<double>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
    case DType::BFloat16:
        return decodeFloat(DType::Float32, bits << 16U);
    case DType::Float8E5M2:
        return decodeFloat(DType::Float16, bits << 8U);
    case DType::Float8E4M3FN:
        return (bits & 0x7fU) == 0x7f ? notANumber : decodeMinifloat(bits, 4, 3, 7);
    case DType::Float8E4M3FNUZ:
        return bits == 0x80 ? notANumber : decodeMinifloat(bits, 4, 3, 8);
    case DType::Float8E5M2FNUZ:
        return bits == 0x80 ? notANumber : decodeMinifloat(bits, 5, 2, 16);
    case DType::Float4E2M1:
        return decodeMinifloat(bits, 2, 1, 1);
    case DType::Float6E2M3:
        return decodeMinifloat(bits, 2, 3, 1);
    case DType::Float6E3M2:
        return decodeMinifloat(bits, 3, 2, 3);
    case DType::Float8E8M0:
        return bits == 0xff ? notANumber : std::ldexp(1.0, static_cast<int>(bits) - 127);
    default:
        return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    }
}

std::uint64_t encodeFloat(DType dtype, double number)
{
    const auto single = std::bit_cast<std::uint32_t>(static_cast<float>(number));
    switch (dtype) {
    case DType::Float64:
        return std::bit_cast<std::uint64_t>(number);
    case DType::Float32:
        return single;
    case DType::Float16:
        return std::bit_cast<std::uint16_t>(static_cast<_Float16>(number));
    case DType::BFloat16:
        return std::isnan(number) ? 0x7fc0 : (single + 0x7fffU + (single >> 16U & 1U)) >> 16U;
    default:
        return nearestCode(dtype, number);
    }
}

} // namespace fixpoint
