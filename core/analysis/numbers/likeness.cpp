#include "core/analysis/numbers/likeness.h"

#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

/// What a straight line for each channel leaves unexplained, as a share of the variance.
double misfitAlong(std::span<const double> xs, std::span<const double> ys, std::size_t channels,
                   std::size_t run)
{
    struct Sums {
        double x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    };
    std::vector<Sums> all(channels);
    for (std::size_t index = 0; index < xs.size(); ++index) {
        Sums& sums = all[index / run % channels];
        const double x = xs[index];
        const double y = ys[index];
        sums = {sums.x + x, sums.y + y, sums.xx + x * x, sums.xy + x * y, sums.yy + y * y};
    }
    const double count = static_cast<double>(xs.size()) / static_cast<double>(channels);
    double left = 0;
    double whole = 0;
    for (const auto& [x, y, xx, xy, yy] : all) {
        const double spread = xx - x * x / count;
        const double common = xy - x * y / count;
        whole += yy - y * y / count;
        left += yy - y * y / count - (spread > 0 ? common * common / spread : 0);
    }
    return whole > 0 ? left / whole : 1;
}

} // namespace

std::vector<double> sampleOf(const Tensor& tensor)
{
    constexpr std::uint64_t runs = 12;
    constexpr std::uint64_t length = 8;
    const std::uint64_t count = elementCount(tensor).value_or(0);
    if (count <= runs * length)
        return orRefuse(realsOf(tensor));
    std::vector<double> sample;
    for (std::uint64_t run = 1; run <= runs; ++run) {
        // Evenly spaced places would all fall on one column.
        const double place = std::fmod(static_cast<double>(run) * std::numbers::phi, 1);
        sample.append_range(orRefuse(
            realsOf(tensor, static_cast<std::uint64_t>(place * static_cast<double>(count - length)),
                    length)));
    }
    return sample;
}

std::vector<std::vector<std::size_t>> layoutsBetween(const Tensor& own, const Tensor& other)
{
    constexpr std::size_t highestRank = 5;
    constexpr std::size_t mostLayouts = 4;
    std::vector<std::vector<std::size_t>> layouts;
    if (own.dims == other.dims || own.dims.size() > highestRank ||
        !std::ranges::is_permutation(own.dims, other.dims))
        return layouts;
    std::vector perm(std::from_range, std::views::iota(0UZ, own.dims.size()));
    while (std::ranges::next_permutation(perm).found && layouts.size() < mostLayouts) {
        if (std::ranges::equal(own.dims, perm, {}, {},
                               [&](std::size_t axis) { return other.dims[axis]; }))
            layouts.push_back(perm);
    }
    return layouts;
}

bool differByChannel(const Tensor& actual, const Tensor& expected)
{
    constexpr double mostMisfit = 1e-5;
    const std::vector<double> xs = orRefuse(realsOf(actual));
    const std::vector<double> ys = orRefuse(realsOf(expected));
    if (actual.dims.empty() || xs.empty() || xs.size() != ys.size())
        return false;
    const auto size = [&](std::size_t axis) { return static_cast<std::size_t>(actual.dims[axis]); };
    return misfitAlong(xs, ys, size(actual.dims.size() - 1), 1) < mostMisfit ||
           (actual.dims.size() > 2 &&
            misfitAlong(xs, ys, size(1), xs.size() / size(0) / size(1)) < mostMisfit);
}

} // namespace fixpoint
