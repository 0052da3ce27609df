#include "core/compare/harm.h"

#include "core/compare/measure.h"
#include "core/ir/port_roles.h"
#include "core/support/error.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// For an output of another shape, or one that is not finite.
constexpr double totalHarm = 1;

std::vector<double> logarithmsOfShares(std::vector<double> logits)
{
    const double greatest = std::ranges::max(logits);
    double sum = 0;
    for (const double logit : logits)
        sum += std::exp(static_cast<float>(logit - greatest));
    const double offset = greatest + std::log(sum);
    for (double& logit : logits)
        logit -= offset;
    return logits;
}

/// The Kullback-Leibler divergence of a row, in the mean.
double divergenceOf(const Tensor& actual, const Tensor& expected)
{
    const auto width = static_cast<std::uint64_t>(expected.dims.back());
    const std::uint64_t count = elementCount(expected).value_or(0);
    double sum = 0;
    for (std::uint64_t first = 0; first < count; first += width) {
        const std::vector<double> found =
            logarithmsOfShares(orRefuse(realsOf(actual, first, width)));
        const std::vector<double> wanted =
            logarithmsOfShares(orRefuse(realsOf(expected, first, width)));
        for (const auto [own, its] : std::views::zip(found, wanted)) {
            if (const double share = std::exp(static_cast<float>(its)); share > 0)
                sum += share * (its - own);
        }
    }
    return count == 0
               ? 0
               : std::max(sum, 0.0) * static_cast<double>(width) / static_cast<double>(count);
}

} // namespace

double harmOf(const NamedTensors& actual, const NamedTensors& expected)
{
    const auto isCache = [](const auto& output) {
        return roleOfPort(output.first) == PortRole::Cache;
    };
    const bool isDecoder = std::ranges::any_of(expected, isCache);
    std::vector<double> ofFloats;
    std::vector<double> ofOthers;
    for (const auto& output : expected | std::views::filter(std::not_fn(isCache))) {
        const auto& [name, wanted] = output;
        const auto found = actual.find(name);
        double harm = totalHarm;
        if (!isComparable(wanted))
            continue;
        if (found != actual.end() && found->second.dims == wanted.dims) {
            const bool areTokens =
                isDecoder && roleOfPort(name) == PortRole::Logits && !wanted.dims.empty();
            harm = areTokens ? 2 * divergenceOf(found->second, wanted)
                             : std::pow(overallError(found->second, wanted), 2);
        }
        (isFloat(wanted.dtype) ? ofFloats : ofOthers)
            .push_back(std::isfinite(harm) ? harm : totalHarm);
    }
    // A label moves by leaps, and so ranks layers badly.
    const std::vector<double>& harms = ofFloats.empty() ? ofOthers : ofFloats;
    return std::ranges::fold_left(harms, 0.0, std::plus()) /
           static_cast<double>(std::max<std::size_t>(harms.size(), 1));
}

} // namespace fixpoint
