#include "core/compare/stacking.h"

#include "core/compare/kept_run.h"
#include "core/compare/measure.h"
#include "core/infer/analysis.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <ranges>

namespace fixpoint {
namespace {

constexpr std::size_t sampleCount = 3;

/// As Concat does it. They must have one shape, and elements of whole bytes.
Tensor stacked(std::span<const Tensor> parts, std::size_t axis)
{
    std::vector<std::int64_t> dims = parts.front().dims;
    std::size_t rows = 1;
    for (const std::int64_t dim : dims | std::views::take(axis))
        rows *= static_cast<std::size_t>(dim);
    std::vector<std::string> data;
    for (const Tensor& part : parts)
        data.push_back(orRefuse(rawData(part)));
    std::string bytes;
    for (std::size_t row = 0; row < rows; ++row) {
        for (const std::string_view part : data)
            bytes += part.substr(row * (part.size() / rows), part.size() / rows);
    }
    dims[axis] *= std::ssize(parts);
    return tensorOfRaw(parts.front().dtype, std::move(dims), std::move(bytes));
}

/// What an output should be for all samples at once; nothing where their shapes do not tell.
std::optional<Tensor> expectedOf(std::span<const Tensor> singles, const Tensor& actual)
{
    const std::vector<std::int64_t>& dims = singles.front().dims;
    if (singles.size() != sampleCount || dims.size() != actual.dims.size() ||
        bitWidth(actual.dtype) < 8 ||
        !std::ranges::all_of(singles, [&](const Tensor& each) { return each.dims == dims; }))
        return std::nullopt;
    const auto axis =
        static_cast<std::size_t>(std::ranges::mismatch(dims, actual.dims).in1 - dims.begin());
    // Without an axis for the samples, each of them has to give that.
    if (axis == dims.size())
        return std::ranges::max(singles, {}, [&](const Tensor& each) {
            return errorBetween({&actual, 1}, {&each, 1});
        });
    return stacked(singles, axis);
}

std::vector<NamedTensors> samplesFor(const Party& party, const Stacking& stacking,
                                     const NamedTensors& first, std::uint64_t seed)
{
    const Model& model = party.types.model();
    const TypedGraph types =
        Inferencer().types(model, {.bindings = orRefuse(sampleSizes(model, {}, first))});
    NamedTensors shared = first;
    for (const std::string& name : stacking.inputs)
        shared.erase(name);
    std::vector<NamedTensors> samples{first};
    while (samples.size() < sampleCount)
        samples.push_back(orRefuse(sampleInputs(types, shared, seed + samples.size(),
                                                {.fill = SampleStyle::Fill::Varied})));
    return samples;
}

NamedTensors batchOf(std::span<const NamedTensors> samples, const Stacking& stacking)
{
    NamedTensors batch = samples.front();
    for (const std::string& name : stacking.inputs) {
        std::vector<Tensor> parts;
        for (const NamedTensors& sample : samples) {
            if (const auto found = sample.find(name); found != sample.end())
                parts.push_back(found->second);
        }
        if (parts.empty())
            continue;
        const std::int64_t rank = std::ssize(parts.front().dims);
        batch[name] = stacked(parts, static_cast<std::size_t>((stacking.axis + rank) % rank));
    }
    return batch;
}

} // namespace

std::vector<OutputVerdict> judgeStacked(const Pairing& pairing, const Stacking& stacking,
                                        const Bout& ordinary, const VerifyOptions& options,
                                        const Context& context)
{
    constexpr const char* title = "on three samples at once";
    const Party& own = pairing.own;
    const Party& other = pairing.other;
    const auto samples = samplesFor(other, stacking, ordinary.inputs.other, options.seed);
    const NamedTensors batch = batchOf(samples, stacking);
    std::vector<RunResult> singles;
    for (auto& result :
         runForReal(other.types, {samples, {}, other.settings}, context.part(0, 0.5)))
        singles.push_back(orRefuse(std::move(result)));
    const Result<RunResult> whole =
        runForReal(own.types, {{batch}, {}, own.settings}, context.part(0.5, 1)).front();
    if (!whole && isBeyondRuntime(whole.error(), own.types.model(), own.settings, context))
        refuse("{}", whole.error().message);

    // Sums may be taken in another order for a batch, so nothing counts as exact.
    const auto tolerances = tolerancesOf(own.types, [](ValueId) { return false; });
    std::vector<OutputVerdict> verdicts;
    for (const ValuePair& pair : pairing.ports.outputs) {
        const std::string& name = own.nameOf(pair.own);
        if (!whole) {
            verdicts.push_back({name, Ground::Fails,
                                "It fails on three samples at once. " + whole.error().message});
            continue;
        }
        const std::vector<Tensor> actual = tensorsOf(pair.own, own.index(), batch, *whole);
        std::vector<Tensor> parts;
        for (const auto& [inputs, result] : std::views::zip(samples, singles))
            parts.append_range(tensorsOf(pair.other, other.index(), inputs, result));
        for (Tensor& part : parts) {
            if (part.dims.empty() && actual.size() == 1 && !actual[0].dims.empty())
                part.dims = {1};
        }
        const std::optional<Tensor> expected =
            actual.size() == 1 && !parts.empty() ? expectedOf(parts, actual.front()) : std::nullopt;
        if (!expected) {
            verdicts.push_back({name, Ground::NotRun,
                                fmt::format("The samples cannot be told apart in the output {}.",
                                            inQuotes(name))});
            continue;
        }
        const Reading reading{title, TrialKind::Ordinary, actual, {*expected}};
        const double tolerance = options.tolerance.value_or(
            std::max(tolerances.at(pair.own), toleranceOf(DType::Float32)));
        verdicts.push_back(
            assess("the output " + inQuotes(name), {&reading, 1}, {tolerance, true}));
        verdicts.back().name = name;
    }
    return verdicts;
}

} // namespace fixpoint
