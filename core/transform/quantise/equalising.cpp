#include "core/transform/quantise/equalising.h"

#include "core/edit/node_edits.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/types/callee.h"
#include "core/support/parallel.h"
#include "core/tensor/constants.h"
#include "core/transform/quantise/channel_group.h"

#include <ranges>

namespace fixpoint {
namespace {

/// An error that is even over a step has this share of the step's square.
constexpr float powerOfStep = 1.0F / 12;
constexpr float stepsOfByte = 255;

/// A layer that reads a group, with what its error depends on.
class Sink {
public:
    Sink(const Layer& layer, const Calibration& calibration)
        : layer_(&layer),
          magnitudes_(layer.weights().cwiseAbs()),
          readerPower_(powerOfReaders(layer, magnitudes_))
    {
        std::vector<Tensor> inputs = calibration.inputsOf(layer, calibration.sets().fitting);
        fittingCount_ = std::ssize(inputs);
        inputs.append_range(calibration.inputsOf(layer, calibration.sets().choosing));
        ranges_ = rangesOf(inputs, layer.lead().role);
    }

    bool hasSignal() const { return fittingCount_ > 0 && (ranges_.power * readerPower_).sum() > 0; }

    /// From the fitting samples alone, so that the others show what new samples do to the ranges.
    Floats relativeMagnitudes() const
    {
        const Floats magnitudes =
            ranges_.high.max(-ranges_.low).leftCols(fittingCount_).rowwise().maxCoeff();
        return magnitudes / std::max(magnitudes.maxCoeff(), std::numeric_limits<float>::min());
    }

    /// The squared error of its output, as a share.
    double errorWith(const Floats& divisors, const Recipe& recipe) const
    {
        // Rounding against the inputs takes away about this much of the weights' error.
        const float leftByRounding = recipe.methods.contains(Method::Rounding) ? 0.5F : 1;
        const float ofActivations =
            roundingPowerOf(ranges_, divisors, recipe) * (divisors.square() * readerPower_).sum();
        const Floats steps =
            layer_->timesInputChannels(magnitudes_, divisors).rowwise().maxCoeff() /
            (recipe.avoidsSaturation ? 63 : 127);
        const Floats stepsOfGroups = steps.square()
                                         .reshaped(layer_->rows() / layer_->groups, layer_->groups)
                                         .colwise()
                                         .sum();
        const Floats power = ranges_.power / divisors.square();
        const Floats powerOfGroups =
            power.reshaped(power.size() / layer_->groups, layer_->groups).colwise().sum();
        const float ofWeights = powerOfStep * static_cast<float>(layer_->kernelSize) *
                                (stepsOfGroups * powerOfGroups).sum();
        return (ofActivations + leftByRounding * ofWeights) / (ranges_.power * readerPower_).sum();
    }

private:
    const Layer* layer_;
    Matrix magnitudes_;
    Floats readerPower_;
    ChannelRanges ranges_;
    Index fittingCount_ = 0;
};

struct Equalisation {
    /// For each channel. Empty where the group stays as it is.
    Floats divisors;
    /// For each sink, the share of its squared error that is left.
    std::vector<double> errorShares;
};

Equalisation bestFor(const ChannelGroup& group, std::span<const Layer> layers,
                     const Calibration& calibration, const Recipe& recipe)
{
    // A channel is divided by a power of its magnitude. Those below a quantile count as that, since
    // a quiet channel may be loud on the next sample.
    constexpr auto quantiles = std::to_array({0.1, 0.5, 0.9, 0.99});
    constexpr auto exponents = std::to_array({0.3F, 0.5F, 0.7F, 1.0F});
    constexpr float leastMagnitude = 1e-3F;
    // A Mul takes time in every run, so it must gain more.
    const double worthwhile = group.needsNode ? 0.75 : 0.95;

    std::vector<Sink> sinks;
    for (const std::size_t position : group.sinks) {
        if (!scalesWholeTensor(recipe.schemesFor(layers[position]).front()) ||
            !sinks.emplace_back(layers[position], calibration).hasSignal())
            return {};
    }
    Floats magnitudes = sinks.at(0).relativeMagnitudes();
    for (const Sink& sink : sinks)
        magnitudes = magnitudes.max(sink.relativeMagnitudes());
    const auto errorsWith = [&](const Floats& divisors) {
        return std::vector(std::from_range, sinks | std::views::transform([&](const Sink& sink) {
                                                return sink.errorWith(divisors, recipe);
                                            }));
    };
    const auto sumOf = [](const std::vector<double>& errors) {
        return std::ranges::fold_left(errors, 0.0, std::plus());
    };
    const std::vector<double> plain = errorsWith(Floats::Ones(magnitudes.size()));
    double least = worthwhile * sumOf(plain);
    Equalisation best;
    for (const auto [quantile, exponent] : std::views::cartesian_product(quantiles, exponents)) {
        const float floor = std::max(quantileOf(magnitudes, quantile), leastMagnitude);
        const Floats divisors = (magnitudes.max(floor) / floor).pow(exponent);
        if (std::vector<double> errors = errorsWith(divisors); sumOf(errors) < least) {
            least = sumOf(errors);
            best = {divisors, std::move(errors)};
        }
    }
    for (auto [share, before] : std::views::zip(best.errorShares, plain))
        share /= before;
    return best;
}

void divideConstant(Draft& draft, Use use, const Floats& divisors)
{
    const Tensor old =
        storedTensor(draft.before(), draft.before().model().nodes[use.node].inputs[use.input])
            .value();
    ConnectConstant{use.node, use.input,
                    tensorOf(DType::Float32, old.dims, floatsOf(old) / divisors)}
        .apply(draft);
}

void insertDivision(Draft& draft, const ChannelGroup& group, std::span<const Layer> layers,
                    const Floats& divisors)
{
    constexpr GraphId main = Model::mainGraph;
    const ValueId value = *group.values.begin();
    const ValueId factors =
        draft.addConstant(main, draft.nameOf(value) + "_factors",
                          tensorOf(DType::Float32, {divisors.size()}, divisors.inverse()));
    const ValueId equalised = draft.addOperation(main, "Mul", {value, factors});
    for (const std::size_t sink : group.sinks)
        draft.rewire(layers[sink].lead().node).inputs[0] = equalised;
}

} // namespace

float roundingPowerOf(const ChannelRanges& ranges, const Floats& divisors, const Recipe& recipe)
{
    const Floats high = (ranges.high.colwise() / divisors).colwise().maxCoeff();
    const Floats low = (ranges.low.colwise() / divisors).colwise().minCoeff();
    const float calibrated = recipe.hasZeroPointsOfZero ? 2 * high.max(-low).maxCoeff()
                                                        : high.maxCoeff() - low.minCoeff();
    const float squaredWidth = recipe.form == QuantisedForm::Static
                                   ? std::pow(staticHeadroom * calibrated, 2.0F)
                                   : (high - low).square().mean();
    return powerOfStep * squaredWidth / (stepsOfByte * stepsOfByte);
}

Floats powerOfReaders(const Layer& layer, const Matrix& weights)
{
    const Index rows = layer.rows() / layer.groups;
    const Index channels = layer.columns() / layer.kernelSize;
    Floats power(channels * layer.groups);
    for (Index channel = 0; channel < power.size(); ++channel)
        power[channel] = weights
                             .block(channel / channels * rows,
                                    channel % channels * layer.kernelSize, rows, layer.kernelSize)
                             .squaredNorm();
    return power;
}

std::unordered_map<NodeId, double> equaliseChannels(Draft& draft, std::span<const Layer> layers,
                                                    const Calibration& calibration,
                                                    const Recipe& recipe)
{
    const std::vector<ChannelGroup> groups = channelGroupsOf(draft.types(), layers);
    std::vector<Equalisation> chosen(groups.size());
    forEachInParallel(groups.size(), [&](std::size_t group) {
        draft.checkStop();
        chosen[group] = bestFor(groups[group], layers, calibration, recipe);
    });

    std::unordered_map<NodeId, double> errorShares;
    std::vector<Floats> ofInputs(layers.size());
    std::vector<Floats> ofOutputs(layers.size());
    draft.startRound();
    for (const auto& [group, choice] : std::views::zip(groups, chosen)) {
        if (choice.divisors.size() == 0)
            continue;
        for (const auto [sink, share] : std::views::zip(group.sinks, choice.errorShares)) {
            const NodeId node = layers[sink].lead().node;
            ofInputs[sink] = choice.divisors;
            errorShares[node] = share;
            draft.record({"equalise channels", node,
                          fmt::format("{} reads channels that are divided by up to {:.1f}, which "
                                      "leaves {:.0f}% of its error",
                                      describeNode(draft.model(), node), choice.divisors.maxCoeff(),
                                      100 * std::sqrt(share))});
        }
        for (const std::size_t source : group.sources)
            ofOutputs[source] = choice.divisors;
        for (const Use use : group.constants)
            divideConstant(draft, use, choice.divisors);
        if (group.needsNode)
            insertDivision(draft, group, layers, choice.divisors);
    }
    for (const auto& [layer, ofInput, ofOutput] : std::views::zip(layers, ofInputs, ofOutputs)) {
        if (ofInput.size() + ofOutput.size() == 0)
            continue;
        draft.checkStop();
        Matrix weights = layer.timesInputChannels(layer.weights(), ofInput);
        if (ofOutput.size() > 0)
            weights.array().colwise() /= ofOutput;
        SetConstant{layer.value, layer.asStored(DType::Float32, weights)}.apply(draft);
    }
    draft.settle();
    return errorShares;
}

} // namespace fixpoint
