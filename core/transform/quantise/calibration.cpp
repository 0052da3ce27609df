#include "core/transform/quantise/calibration.h"

#include "core/compare/kept_run.h"
#include "core/compare/measure.h"
#include "core/edit/declare.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <numeric>
#include <random>
#include <ranges>

namespace fixpoint {
namespace {

/// A tensor as three axes, with its channels in the middle.
struct ByChannel {
    ByChannel(const Tensor& tensor, LayerRole role) : floats(floatsOf(tensor))
    {
        const std::size_t axis = channelAxisOf(role, tensor.dims.size());
        channels = tensor.dims[axis];
        for (const std::int64_t size : tensor.dims | std::views::drop(axis + 1))
            inner *= size;
        outer = floats.size() / channels / inner;
        // A number that is not finite would spoil every scale.
        floats = floats.isFinite().select(floats, 0);
    }

    Floats floats;
    Index outer = 1;
    Index channels = 1;
    Index inner = 1;
};

/// For each element of a kernel that is centred there, its place in a channel; -1 outside.
std::vector<Index> placesAround(Index centre, std::span<const std::int64_t> sizes,
                                std::span<const std::int64_t> kernel)
{
    std::vector<Index> places{0};
    Index stride = std::ranges::fold_left(sizes, Index{1}, std::multiplies());
    for (const auto [size, width] : std::views::zip(sizes, kernel)) {
        stride /= size;
        const Index first = centre / stride % size - (width - 1) / 2;
        std::vector<Index> wider;
        for (const Index place : places) {
            for (Index at = first; at < first + width; ++at)
                wider.push_back(place < 0 || at < 0 || at >= size ? -1 : place + at * stride);
        }
        places = std::move(wider);
    }
    return places;
}

} // namespace

Calibration::Calibration(const TypedGraph& types, const SampleSets& sets,
                         std::span<const ValueId> watched, const Context& context)
    : index_(types.index()), sets_(&sets)
{
    RunSeries series{.inputs = sets.inputs, .settings = settingsIn(context)};
    series.settings.budget = UINT64_MAX;
    for (const ValueId value : std::set(std::from_range, watched)) {
        const Definition& source = index_.definition(value);
        if (index_.model().values[value].graph != Model::mainGraph ||
            (source.producer && !source.isOutput))
            series.observed.emplace_back(value, Type::tensor(DType::Float32, std::nullopt));
    }
    for (Result<RunResult>& result : runEach(index_.model(), series, context)) {
        if (!result)
            refuse("The model must run on {} to be quantised. {}",
                   sets.areReal() ? "the samples" : "random inputs, or on samples,",
                   result.error().message);
        results_.push_back(std::move(*result));
    }
}

std::vector<Tensor> Calibration::tensorsOf(ValueId value,
                                           std::span<const std::size_t> samples) const
{
    std::vector<Tensor> tensors;
    for (const std::size_t sample : samples)
        tensors.append_range(
            fixpoint::tensorsOf(value, index_, sets_->inputs[sample], results_[sample]));
    std::erase_if(tensors,
                  [](const Tensor& each) { return !isComparable(each) || each.data.size() == 0; });
    return tensors;
}

std::vector<Tensor> Calibration::inputsOf(const Layer& layer,
                                          std::span<const std::size_t> samples) const
{
    std::vector<Tensor> tensors;
    for (const Reader& reader : layer.readers) {
        if (reader.role != LayerRole::Lookup)
            tensors.append_range(tensorsOf(index_.model().nodes[reader.node].input(0), samples));
    }
    return tensors;
}

ChannelRanges rangesOf(std::span<const Tensor> tensors, LayerRole role)
{
    ChannelRanges ranges;
    Index count = 0;
    for (const auto [column, tensor] : std::views::enumerate(tensors)) {
        const ByChannel data(tensor, role);
        if (column == 0) {
            ranges.low = ranges.high = Eigen::ArrayXXf::Zero(data.channels, std::ssize(tensors));
            ranges.power = Floats::Zero(data.channels);
        }
        const auto take = [&](const Floats& least, const Floats& greatest, const Floats& squares) {
            ranges.low.col(column) = ranges.low.col(column).min(least);
            ranges.high.col(column) = ranges.high.col(column).max(greatest);
            ranges.power += squares;
        };
        for (Index outer = 0; outer < data.outer; ++outer) {
            const Eigen::Map<const Eigen::ArrayXXf> slab(
                &data.floats[outer * data.channels * data.inner], data.inner, data.channels);
            if (const auto row = data.floats.segment(outer * data.channels, data.channels);
                data.inner == 1)
                take(row, row, row.square());
            else
                take(slab.colwise().minCoeff(), slab.colwise().maxCoeff(),
                     slab.square().colwise().sum());
        }
        count += data.outer * data.inner;
    }
    ranges.power /= static_cast<float>(count);
    return ranges;
}

Matrix vectorsOf(const Layer& layer, std::span<const Tensor> inputs, Index most)
{
    const Index length = layer.columns() * layer.groups;
    const Index quota = most / std::max<Index>(std::ssize(inputs), 1) + 1;
    const LayerRole role = layer.lead().role;
    Matrix vectors(length, quota * std::ssize(inputs));
    Index filled = 0;
    std::minstd_rand random; // NOLINT(bugprone-random-generator-seed): the same model each time
    for (const Tensor& input : inputs) {
        const ByChannel data(input, role);
        std::vector<Index> positions(static_cast<std::size_t>(data.outer * data.inner));
        std::ranges::iota(positions, 0);
        std::vector<Index> chosen;
        std::ranges::sample(positions, std::back_inserter(chosen), quota, random);
        for (const Index position : chosen) {
            const float* sample = &data.floats[position / data.inner * data.channels * data.inner];
            float* next = vectors.col(filled++).data();
            if (role == LayerRole::Product) {
                std::copy_n(sample, length, next);
                continue;
            }
            // Strides and dilations change little of how a patch's elements go together.
            const std::vector<Index> places =
                placesAround(position % data.inner, std::span(input.dims).subspan(2),
                             std::span(layer.tensor.dims).subspan(2));
            for (Index channel = 0; channel < data.channels; ++channel) {
                for (const Index place : places)
                    *next++ = place < 0 ? 0 : sample[channel * data.inner + place];
            }
        }
    }
    vectors.conservativeResize(length, filled);
    return vectors;
}

} // namespace fixpoint
