#include "core/tensor/float_blocks.h"

#include "core/support/vectorised.h"
#include "core/tensor/tensor_data.h"

#include <bit>

namespace fixpoint {
namespace {

// Magnitudes are ordered as their bits are, and a loop over integers is vectorised whole.
constexpr std::uint32_t signBit = 0x8000'0000;
constexpr auto infinityBits = std::bit_cast<std::uint32_t>(std::numeric_limits<float>::infinity());

using Singles = std::span<const std::uint32_t>;

template <class Visitor>
void forEachBlock(const Tensor& singles, const Visitor& visit)
{
    // It stays in the CPU's cache.
    constexpr std::uint64_t mostElements = 1U << 15U;
    const Bytes data = withRawData(singles).data;
    const std::uint64_t count = data.size() / sizeof(float);
    std::vector<std::uint32_t> buffer(std::min(count, mostElements));
    for (std::uint64_t first = 0; first < count; first += mostElements) {
        const std::span block = std::span(buffer).first(std::min(mostElements, count - first));
        orRefuse(data.read(first * sizeof(float),
                           {reinterpret_cast<char*>(block.data()), block.size_bytes()}));
        visit(block);
    }
}

FIXPOINT_VECTORISED std::uint32_t greatestFiniteBits(Singles block)
{
    std::uint32_t greatest = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): clang fails to link a span's iterator in a clone
    for (std::size_t place = 0; place < block.size(); ++place) {
        const std::uint32_t magnitude = block[place] & ~signBit;
        greatest = std::max(greatest, magnitude < infinityBits ? magnitude : 0);
    }
    return greatest;
}

/// A float's bits as an integer of the same order, and back.
constexpr std::int32_t inOrder(std::int32_t bits)
{
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

struct Totals {
    std::int32_t least = INT32_MAX;
    std::int32_t greatest = INT32_MIN;
    double sum = 0;
};

FIXPOINT_VECTORISED Totals withBlock(Totals totals, Singles block)
{
    // Sums side by side, since a compiler may not reorder one.
    constexpr std::size_t lanes = 8;
    std::array<double, lanes> sums{};
    std::size_t first = 0;
    for (; first + lanes <= block.size(); first += lanes) {
        for (std::size_t lane = 0; lane < lanes; ++lane)
            sums[lane] += std::bit_cast<float>(block[first + lane]);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane)
        totals.sum += sums[lane] +
                      (first + lane < block.size() ? std::bit_cast<float>(block[first + lane]) : 0);
    // NOLINTNEXTLINE(modernize-loop-convert): as above
    for (std::size_t place = 0; place < block.size(); ++place) {
        const std::int32_t rank = inOrder(static_cast<std::int32_t>(block[place]));
        totals.least = std::min(totals.least, rank);
        totals.greatest = std::max(totals.greatest, rank);
    }
    return totals;
}

FIXPOINT_VECTORISED void narrow(Singles block, std::span<_Float16> halves)
{
    constexpr auto smallestHalf = std::bit_cast<std::uint32_t>(0x1p-24F);
    constexpr auto largestHalf = std::bit_cast<std::uint32_t>(65504.0F);
    for (std::size_t place = 0; place < block.size(); ++place) {
        const std::uint32_t magnitude = block[place] & ~signBit;
        const std::uint32_t kept = magnitude == 0 || magnitude >= infinityBits
                                       ? magnitude
                                       : std::min(std::max(magnitude, smallestHalf), largestHalf);
        halves[place] =
            static_cast<_Float16>(std::bit_cast<float>(kept | (block[place] & signBit)));
    }
}

} // namespace

float greatestMagnitudeOf(const Tensor& singles)
{
    std::uint32_t greatest = 0;
    forEachBlock(singles,
                 [&](Singles block) { greatest = std::max(greatest, greatestFiniteBits(block)); });
    return std::bit_cast<float>(greatest);
}

std::optional<Statistics> statisticsOfFiniteSingles(const Tensor& tensor)
{
    const std::uint64_t count = elementCount(tensor).value_or(0);
    if (tensor.dtype != DType::Float32 || count == 0)
        return std::nullopt;
    Totals totals;
    forEachBlock(tensor, [&](Singles block) { totals = withBlock(totals, block); });
    if (!std::isfinite(totals.sum))
        return std::nullopt;
    return Statistics{.least = std::bit_cast<float>(inOrder(totals.least)),
                      .greatest = std::bit_cast<float>(inOrder(totals.greatest)),
                      .mean = totals.sum / static_cast<double>(count),
                      .finite = count};
}

Tensor asFloat16(const Tensor& singles)
{
    std::string bytes;
    bytes.reserve(withRawData(singles).data.size() / 2);
    std::vector<_Float16> halves;
    forEachBlock(singles, [&](Singles block) {
        halves.resize(block.size());
        narrow(block, halves);
        bytes.append(reinterpret_cast<const char*>(halves.data()), std::span(halves).size_bytes());
    });
    return tensorOfRaw(DType::Float16, singles.dims, std::move(bytes));
}

} // namespace fixpoint
