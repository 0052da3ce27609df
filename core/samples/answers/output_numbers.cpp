#include "core/samples/answers/output_numbers.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <cfloat>
#include <cmath>

namespace fixpoint {

std::vector<float> floatsOf(const Tensor& tensor, std::string_view output)
{
    const std::vector<double> reals = orRefuse(realsOf(tensor));
    if (reals.empty())
        return {};
    if (!std::ranges::all_of(reals, [](double real) { return real <= FLT_MAX; }) ||
        std::ranges::max(reals) == -HUGE_VAL)
        throw NaNRefusal(fmt::format("The output {} has a NaN or an infinity", inQuotes(output)));
    return {reals.begin(), reals.end()};
}

Tensor entryOf(const Tensor& tensor, std::int64_t position)
{
    if (tensor.dims.empty() || position >= tensor.dims.front())
        refuse("An output is empty");
    Tensor entry{tensor.dtype, tensor.dims};
    entry.dims.front() = 1;
    const std::uint64_t size = rawSize(entry).value_or(0);
    entry.data = tensor.data.slice(static_cast<std::uint64_t>(position) * size, size);
    return entry;
}

void takeLogSoftmax(std::span<float> logits)
{
    const float greatest = std::ranges::max(logits);
    double sum = 0;
    for (const float logit : logits)
        sum += std::exp(logit - greatest);
    const double shift = greatest + std::log(sum);
    for (float& logit : logits)
        logit = static_cast<float>(logit - shift);
}

void takeSoftmax(std::span<float> logits)
{
    takeLogSoftmax(logits);
    for (float& logit : logits)
        logit = std::exp(logit);
}

void takeSigmoid(std::span<float> logits)
{
    for (float& logit : logits)
        logit = 1 / (1 + std::exp(-logit));
}

bool areShares(std::span<const float> numbers)
{
    return std::ranges::all_of(numbers, [](float number) { return number >= 0 && number <= 1; });
}

bool areProbabilities(std::span<const float> numbers)
{
    // Probabilities in 8 or 16 bits do not add up exactly.
    constexpr double slack = 0.05;
    return areShares(numbers) &&
           std::abs(std::ranges::fold_left(numbers, 0.0, std::plus{}) - 1) < slack;
}

} // namespace fixpoint
