#include "core/compare/assessment.h"

#include "core/compare/measure.h"
#include "core/ir/type_text.h"
#include "core/support/hash.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <ranges>
#include <set>

namespace fixpoint {
namespace {

/// Two roundings of one computation may lie this much further apart than one estimate of them.
constexpr double noiseMargin = 4;

/// What two sides of a reading come to.
struct Gap : Deviation {
    /// Where the tensors cannot be held against each other: "is int64[2], not float32[2]".
    std::string mismatch;
    bool isOfTypes = false;
};

Gap gapBetween(const Tensor& actual, const Tensor& expected)
{
    // Another width of floats is only rounding.
    const bool isSameType =
        actual.dtype == expected.dtype || (isFloat(actual.dtype) && isFloat(expected.dtype));
    if (isSameType && actual.dims == expected.dims)
        return {deviationOf(actual, expected)};
    return {{HUGE_VAL, HUGE_VAL, HUGE_VAL},
            fmt::format("is {}, not {}", actual.type(), expected.type()),
            !isSameType};
}

Gap gapBetween(std::span<const Tensor> actual, std::span<const Tensor> expected)
{
    if (actual.size() != expected.size())
        return {{HUGE_VAL, HUGE_VAL, HUGE_VAL},
                fmt::format("holds {}, not {}", counted(actual.size(), "tensor"), expected.size())};
    Gap worst;
    for (const auto [x, y] : std::views::zip(actual, expected)) {
        if (Gap gap = gapBetween(x, y); gap.error > worst.error)
            worst = std::move(gap);
    }
    return worst;
}

/// The numbers that one side has shown, as far as they tell whether it follows its inputs.
class Variety {
public:
    void add(std::span<const Tensor> tensors)
    {
        std::vector<std::int64_t> dims;
        std::size_t digest = 0;
        for (const Tensor& tensor : tensors) {
            dims.append_range(tensor.dims);
            for (const double real : glimpseOf(tensor)) {
                if (!std::isfinite(real))
                    continue;
                if (numbers_.size() < 2)
                    numbers_.insert(real);
                hasFraction_ = hasFraction_ || real != std::round(real);
                digest = mixHash(digest, std::bit_cast<std::size_t>(real));
            }
        }
        const auto [earlier, isNew] = digests_.try_emplace(std::move(dims), digest);
        hasRepeatedShape_ = hasRepeatedShape_ || !isNew;
        varies_ = varies_ || earlier->second != digest;
    }

    bool hasNumbers() const { return !numbers_.empty(); }
    bool isTelling() const
    {
        return (hasFraction_ || numbers_.size() > 1) && (varies_ || !hasRepeatedShape_);
    }

private:
    static std::vector<double> glimpseOf(const Tensor& tensor)
    {
        constexpr std::uint64_t most = 1U << 16U;
        if (tensor.dtype != DType::String)
            return orRefuse(realsOf(tensor, 0, most));
        std::vector<double> hashes;
        for (const std::string& text : orRefuse(stringsOf(tensor)))
            hashes.push_back(static_cast<double>(std::hash<std::string>{}(text)));
        return hashes;
    }

    /// At most two.
    std::set<double> numbers_;
    /// Of the first trial that gave each shape.
    std::map<std::vector<std::int64_t>, std::size_t> digests_;
    bool hasFraction_ = false;
    bool hasRepeatedShape_ = false;
    bool varies_ = false;
};

/// A few elements may show no noise in one trial by chance, so all ordinary ones count.
bool isWithinNoise(const Gap& gap, const Reading& own, std::span<const Reading> all)
{
    // Past this, an error says only that nothing of the value is left.
    constexpr double allNoise = 0.25;
    double noise = own.noise();
    for (const Reading& reading : all) {
        if (reading.kind == TrialKind::Ordinary && !own.isExtreme())
            noise = std::max(noise, reading.noise());
    }
    return gap.error <= noiseMargin * noise || noise >= allNoise;
}

/// For a gap above the tolerance.
Ground groundOf(const Gap& gap, const Reading& reading, std::span<const Reading> all,
                Standard standard)
{
    if (gap.isOfTypes)
        return Ground::Ports;
    const bool isOnlyInSmallParts =
        (standard.isNarrow ? gap.lenientError : gap.overall) <= standard.tolerance;
    const bool mayBeNoise = !standard.judgesRounding || reading.isExtreme() ||
                            (standard.isNarrow && isOnlyInSmallParts);
    if (!mayBeNoise || !isWithinNoise(gap, reading, all))
        return Ground::Numbers;
    return isOnlyInSmallParts ? Ground::Measured : Ground::Noise;
}

/// Such as a Sigmoid's for a photo without any face. The value before it says more.
bool isAlmostZero(const Reading& reading)
{
    constexpr double almostZero = 1e-3;
    const auto isSmall = [](const Tensor& tensor) {
        const Result<Statistics> statistics = statisticsOf(tensor);
        return statistics && statistics->nans + statistics->infinities == 0 &&
               std::max(-statistics->least, statistics->greatest) < almostZero;
    };
    return std::ranges::all_of(reading.expected, isSmall) &&
           std::ranges::all_of(reading.actual, isSmall);
}

/// Kernels lose more digits far from the numbers that they are made for.
double toleranceIn(const Reading& reading, Standard standard)
{
    constexpr double inExtremes = 1e-3;
    return reading.isExtreme() ? std::max(standard.tolerance, inExtremes) : standard.tolerance;
}

bool saysNothing(const Gap& gap, const Reading& reading, Standard standard, bool isWithin)
{
    if (!gap.mismatch.empty())
        return false;
    if (reading.kind == TrialKind::Degenerate)
        return !std::isnan(gap.actual) || std::isnan(gap.expected);
    if (isWithin)
        return false;
    // An extreme trial may leave the range that a side was made for.
    const bool isOutOfRange =
        !std::isfinite(gap.expected) || (standard.isNarrow && !std::isfinite(gap.actual));
    return (reading.isExtreme() && isOutOfRange) ||
           (standard.isActivation && isAlmostZero(reading));
}

std::string reasonFor(std::string_view subject, const Gap& gap, const Reading& reading,
                      Ground ground)
{
    std::string occasion = reading.trial;
    occasion[0] = absl::ascii_toupper(static_cast<unsigned char>(occasion[0]));
    const std::string_view ending =
        ground == Ground::Noise ? " Rounding alone moves it as far, so it cannot be compared." : "";
    if (!gap.mismatch.empty())
        return fmt::format("{}, {} {}.{}", occasion, subject, gap.mismatch, ending);
    const DType dtype = reading.expected.front().dtype;
    const std::string place = gap.index.empty() ? "" : fmt::format("at {} ", gap.index);
    if (dtype == DType::String)
        return fmt::format("{}, {} has another text {}than it should.", occasion, subject, place);
    if (isInteger(dtype) || dtype == DType::Bool)
        return fmt::format("{}, {} differs in {} of its elements: {}it is {}, not {}.{}", occasion,
                           subject, asPercent(gap.error), place, gap.actualDigits,
                           gap.expectedDigits, ending);
    return fmt::format("{}, {} differs{}: {}it is {:.6g}, not {:.6g}.{}", occasion, subject,
                       std::isfinite(gap.error) ? " by " + asPercent(gap.error) : "", place,
                       gap.actual, gap.expected, ending);
}

} // namespace

Assessment assess(std::string_view subject, std::span<const Reading> readings, Standard standard)
{
    Assessment result;
    result.ground = Ground::Measured;
    result.tolerance = standard.tolerance;
    Variety variety;
    double worst = 0;
    for (const auto& [position, reading] : std::views::enumerate(readings)) {
        const Gap gap = gapBetween(reading.actual, reading.expected);
        const bool isExact = reading.expected.empty() || !isFloat(reading.expected.back().dtype);
        const bool isWithin = gap.error <= (isExact ? 0 : toleranceIn(reading, standard));
        // The first trial that shows a difference is the most ordinary one, and so the best
        // witness.
        if (result.verdict() == Verdict::Differs && reading.isExtreme())
            continue;
        if (saysNothing(gap, reading, standard, isWithin))
            continue;
        const Ground ground =
            isWithin ? Ground::Measured : groundOf(gap, reading, readings, standard);
        if (ground == Ground::Noise && reading.isExtreme())
            continue;
        variety.add(reading.expected);
        if (ground != Ground::Measured || !reading.isExtreme())
            worst =
                std::max(worst, isWithin || ground != Ground::Measured ? gap.error : gap.overall);
        if (ground <= result.ground)
            continue;
        result.ground = ground;
        result.reason = reasonFor(subject, gap, reading, ground);
        result.reading = position;
        result.witness = {reading.trial, gap.index, gap.actual, gap.expected};
    }
    result.error = worst;
    result.isTelling = variety.isTelling();
    result.hasNumbers = variety.hasNumbers();
    if (result.ground == Ground::Measured)
        result.reason = worst == 0
                            ? fmt::format("It is equal in {}.", counted(readings.size(), "trial"))
                            : fmt::format("Its error is at most {} in {}.", asPercent(worst),
                                          counted(readings.size(), "trial"));
    return result;
}

double errorBetween(std::span<const Tensor> actual, std::span<const Tensor> expected)
{
    return gapBetween(actual, expected).error;
}

double noiseShareFor(double tolerance)
{
    // A few units in the last place.
    constexpr double ofSingle = 1e-6;
    constexpr double ofHalf = 2e-3;
    return tolerance >= toleranceOf(DType::Float16) ? ofHalf : ofSingle;
}

} // namespace fixpoint
