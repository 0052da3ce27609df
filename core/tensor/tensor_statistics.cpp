#include "core/tensor/tensor_statistics.h"

#include "core/tensor/float_blocks.h"
#include "core/tensor/tensor_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace fixpoint {
namespace {

constexpr std::uint64_t blockElements = 1U << 14U;

template <class Visitor>
void forEachReal(const Tensor& tensor, const Visitor& visit)
{
    for (std::uint64_t first = 0; first < elementCount(tensor); first += blockElements)
        std::ranges::for_each(orRefuse(realsOf(tensor, first, blockElements)), visit);
}

bool sameBytes(const Bytes& a, const Bytes& b)
{
    if (a.sharesWith(b) || a.size() != b.size())
        return a.size() == b.size();
    for (std::uint64_t offset = 0; offset < a.size(); offset += blockElements) {
        const std::uint64_t size = std::min(blockElements, a.size() - offset);
        if (orRefuse(a.slice(offset, size).readAll()) != orRefuse(b.slice(offset, size).readAll()))
            return false;
    }
    return true;
}

} // namespace

std::string toString(const Statistics& statistics)
{
    const auto& [least, greatest, mean, finite, nans, infinities] = statistics;
    return (finite > 0 ? fmt::format("from {:.4g} to {:.4g}, mean {:.4g}", least, greatest, mean)
                       : "no finite element") +
           (nans > 0 ? fmt::format(", {} NaN", nans) : "") +
           (infinities > 0 ? fmt::format(", {} infinite", infinities) : "");
}

Result<std::vector<double>> realsOf(const Tensor& tensor, std::uint64_t first, std::uint64_t count)
{
    return attempt([&] {
        const Tensor whole = withRawData(tensor);
        const std::uint64_t total = *elementCount(whole);
        first = std::min(first, total);
        // Narrow elements share bytes, so the part starts at a multiple of eight.
        const std::uint64_t skipped = first % 8;
        Tensor part{whole.dtype,
                    {static_cast<std::int64_t>(std::min(count, total - first) + skipped)}};
        part.data = whole.data.slice(first / 8 * static_cast<std::uint64_t>(bitWidth(whole.dtype)),
                                     *rawSize(part));
        std::vector<double> reals = orRefuse(realsOf(part));
        reals.erase(reals.begin(), reals.begin() + static_cast<std::ptrdiff_t>(skipped));
        return reals;
    });
}

Result<Statistics> statisticsOf(const Tensor& tensor)
{
    return attempt([&] {
        const Tensor raw = withRawData(tensor);
        if (const std::optional<Statistics> quick = statisticsOfFiniteSingles(raw))
            return *quick;
        Statistics result;
        double sum = 0;
        forEachReal(raw, [&](double real) {
            if (!std::isfinite(real)) {
                ++(std::isnan(real) ? result.nans : result.infinities);
                return;
            }
            result.least = result.finite == 0 ? real : std::min(result.least, real);
            result.greatest = result.finite++ == 0 ? real : std::max(result.greatest, real);
            sum += real;
        });
        result.mean = sum / static_cast<double>(std::max<std::uint64_t>(result.finite, 1));
        return result;
    });
}

Result<Distribution> distributionOf(const Tensor& tensor)
{
    return attempt([&] {
        const Tensor raw = withRawData(tensor);
        Distribution result{orRefuse(statisticsOf(raw))};
        const auto count = static_cast<double>(std::max<std::uint64_t>(result.finite, 1));
        const double span = result.greatest / 2 - result.least / 2;
        double squares = 0;
        forEachReal(raw, [&](double real) {
            if (!std::isfinite(real))
                return;
            squares += (real - result.mean) * (real - result.mean);
            const double share = span > 0 ? (real / 2 - result.least / 2) / span : 0.5;
            const std::size_t bins = result.histogram.size();
            ++result.histogram[std::min(static_cast<std::size_t>(share * bins), bins - 1)];
        });
        result.deviation = std::sqrt(squares / count);
        return result;
    });
}

bool isDataMissing(const Tensor& tensor)
{
    return tensor.external && !tensor.external->fault.empty();
}

bool sameTensor(const Tensor& a, const Tensor& b)
{
    if (a.dims != b.dims || a.type() != b.type() || !a.sparse != !b.sparse)
        return false;
    // A missing file leaves no bytes to compare, so only copies of one tensor are the same.
    if (isDataMissing(a) || isDataMissing(b))
        return a.external == b.external;
    if (a.sparse && a.sparse->indices && b.sparse->indices &&
        !sameTensor(*a.sparse->indices, *b.sparse->indices))
        return false;
    return attempt([&] {
               if (a.encoding == b.encoding && sameBytes(a.data, b.data))
                   return true;
               // The same numbers can be encoded in several ways.
               const bool areRaw =
                   a.encoding == Tensor::Encoding::Raw && b.encoding == Tensor::Encoding::Raw;
               return !areRaw && sameBytes(withRawData(a).data, withRawData(b).data);
           })
        .value_or(false);
}

} // namespace fixpoint
