#pragma once

#include "core/run/runner.h"
#include "core/transform/quantise/layers.h"
#include "core/transform/quantise/sample_sets.h"

namespace fixpoint {

/// What the channels of a value have held. Each range includes 0.
struct ChannelRanges {
    /// A row for each channel, and a column for each tensor.
    Eigen::ArrayXXf low;
    Eigen::ArrayXXf high;
    /// The mean square of each channel.
    Floats power;

    bool isEmpty() const { return low.size() == 0; }
    /// For each channel.
    Floats magnitudes() const { return high.max(-low).rowwise().maxCoeff(); }
};

/// One run of the float model on each sample. Its values stay on disk until a layer asks for them,
/// from any thread.
class Calibration {
public:
    /// Throws a Refusal where the model does not run.
    Calibration(const TypedGraph& types, const SampleSets& sets, std::span<const ValueId> watched,
                const Context& context);

    const SampleSets& sets() const { return *sets_; }
    const NamedTensors& outputsOf(std::size_t sample) const { return results_[sample].outputs; }
    bool isComputed(ValueId value) const
    {
        return static_cast<bool>(index_.definition(value).producer);
    }
    /// Those that have elements.
    std::vector<Tensor> tensorsOf(ValueId value, std::span<const std::size_t> samples) const;
    /// What the readers of a layer that compute have got.
    std::vector<Tensor> inputsOf(const Layer& layer, std::span<const std::size_t> samples) const;

private:
    ModelIndex index_;
    const SampleSets* sets_;
    std::vector<RunResult> results_;
};

ChannelRanges rangesOf(std::span<const Tensor> tensors, LayerRole role);

/// A column for each of about `most` vectors that the layer multiplies with its weights. For a
/// convolution those are patches, with the channels of all groups.
Matrix vectorsOf(const Layer& layer, std::span<const Tensor> inputs, Index most);

} // namespace fixpoint
