#include "core/samples/answers/agreement.h"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

/// What equal signals get. Rounding to float32 alone gives a little less.
constexpr double mostDecibels = 150;

double decibelsOf(double signal, double noise)
{
    return noise == 0 ? mostDecibels
                      : std::clamp(10 * std::log10(signal / noise), 0.0, mostDecibels);
}

AnswerAgreement classAgreement(const Answer& answer, const Answer& source)
{
    // Several labels may be true at once, and then do not add up to 1.
    const double sum = std::ranges::fold_left(answer.numbers, 0.0, std::plus{});
    const double sourceSum = std::ranges::fold_left(source.numbers, 0.0, std::plus{});
    double divergence = 0;
    for (const auto [own, wanted] : std::views::zip(answer.numbers, source.numbers)) {
        if (wanted > 0)
            divergence += wanted / sourceSum *
                          std::log(wanted / sourceSum / std::max<double>(own / sum, FLT_TRUE_MIN));
    }
    return {bestClassesOf(answer, 1) == bestClassesOf(source, 1) ? 1.0 : 0.0,
            std::max(divergence, 0.0)};
}

double matchedShare(std::vector<Detection> own, const std::vector<Detection>& source)
{
    constexpr double leastOverlap = 0.5;
    constexpr float samePlace = 0.01F;
    const std::size_t all = own.size() + source.size();
    std::size_t matched = 0;
    for (const Detection& wanted : source) {
        const auto overlap = [&](const Detection& each) {
            // A box without an area overlaps nothing, not even itself.
            const bool isSame =
                std::max({std::abs(each.left - wanted.left), std::abs(each.top - wanted.top),
                          std::abs(each.right - wanted.right),
                          std::abs(each.bottom - wanted.bottom)}) < samePlace;
            if (each.label != wanted.label)
                return 0.0;
            return isSame ? 1 : overlapOf(each, wanted);
        };
        const auto best = std::ranges::max_element(own, {}, overlap);
        if (best != own.end() && overlap(*best) >= leastOverlap) {
            own.erase(best);
            matched += 2;
        }
    }
    return all == 0 ? 1 : static_cast<double>(matched) / static_cast<double>(all);
}

double meanOverlap(const Answer& answer, const Answer& source)
{
    struct Pixels {
        double shared = 0;
        double covered = 0;
    };
    std::map<float, Pixels> classes;
    for (const auto [own, wanted] : std::views::zip(answer.numbers, source.numbers)) {
        ++classes[wanted].covered;
        if (own == wanted)
            ++classes[own].shared;
        else
            ++classes[own].covered;
    }
    double sum = 0;
    for (const Pixels& pixels : classes | std::views::values)
        sum += pixels.shared / pixels.covered;
    return sum / static_cast<double>(classes.size());
}

/// What one has beyond the other's end counts in full.
double squaredDifference(std::span<const float> a, std::span<const float> b)
{
    double sum = 0;
    for (std::size_t place = 0; place < std::max(a.size(), b.size()); ++place)
        sum +=
            std::pow((place < a.size() ? a[place] : 0.0) - (place < b.size() ? b[place] : 0.0), 2);
    return sum;
}

double peakSignalToNoise(const Answer& answer, const Answer& source)
{
    const auto [least, greatest] = std::ranges::minmax(source.numbers);
    return decibelsOf(std::pow(greatest - least, 2) * static_cast<double>(source.numbers.size()),
                      squaredDifference(answer.numbers, source.numbers));
}

/// After the first token that differs the two read other texts, so the divergence ends with it.
AnswerAgreement tokenAgreement(const Answer& answer, const Answer& source)
{
    const auto same = static_cast<std::size_t>(
        std::ranges::mismatch(answer.tokens, source.tokens).in1 - answer.tokens.begin());
    const std::size_t longest = std::max(answer.tokens.size(), source.tokens.size());
    if (longest == 0)
        return {1};
    AnswerAgreement agreement{static_cast<double>(same) / static_cast<double>(longest)};
    if (same < longest)
        agreement.partingToken = same;
    const std::size_t steps = std::min({same + 1, answer.tokens.size(), source.tokens.size()});
    if (steps == 0 || answer.dims[1] != source.dims[1])
        return agreement;
    double sum = 0;
    for (const auto [own, wanted] : std::views::zip(answer.numbers, source.numbers) |
                                        std::views::take(steps * source.dims[1])) {
        if (const double probability = std::exp(wanted); probability > 0)
            sum += probability * (wanted - std::max(own, -FLT_MAX));
    }
    agreement.divergence = std::max(sum, 0.0) / static_cast<double>(steps);
    return agreement;
}

} // namespace

AnswerAgreement agreementOf(AnswerKind kind, const Answer& answer, const Answer& source)
{
    const bool hasSameShape = answer.dims == source.dims;
    switch (kind) {
    case AnswerKind::Classes:
        return hasSameShape ? classAgreement(answer, source) : AnswerAgreement{};
    case AnswerKind::Detections:
        return {matchedShare(answer.detections, source.detections)};
    case AnswerKind::Mask:
        return {hasSameShape ? meanOverlap(answer, source) : 0};
    case AnswerKind::Image:
        return {hasSameShape ? peakSignalToNoise(answer, source) : 0};
    case AnswerKind::Embedding:
        return {answer.numbers == source.numbers ? 1 : cosineOf(answer, source)};
    case AnswerKind::Tokens:
        return tokenAgreement(answer, source);
    case AnswerKind::Sound:
        return {decibelsOf(squaredDifference(source.numbers, {}),
                           squaredDifference(answer.numbers, source.numbers))};
    }
    std::unreachable();
}

std::string_view measureOf(AnswerKind kind)
{
    constexpr std::array measures{"top-1",  "matched boxes", "overlap",        "PSNR",
                                  "cosine", "same tokens",   "signal to noise"};
    return measures.at(static_cast<std::size_t>(kind));
}

std::string agreementText(AnswerKind kind, double value)
{
    if (kind == AnswerKind::Image || kind == AnswerKind::Sound)
        return fmt::format("{:.1f} dB", value);
    if (kind == AnswerKind::Embedding)
        return fmt::format("{:.6f}", value);
    // Only full agreement may read 100%.
    constexpr double nearlyAll = 99.9;
    return value >= 1 ? "100%" : fmt::format("{:.1f}%", std::min(100 * value, nearlyAll));
}

double cosineOf(const Answer& a, const Answer& b)
{
    if (a.dims != b.dims)
        return 0;
    return std::clamp(
        std::transform_reduce(a.numbers.begin(), a.numbers.end(), b.numbers.begin(), 0.0), -1.0,
        1.0);
}

} // namespace fixpoint
