#include "core/analysis/numbers/quantised_layers.h"

#include "core/analysis/numbers/likeness.h"
#include "core/compare/harm.h"
#include "core/compare/ports.h"
#include "core/edit/wiring_edits.h"
#include "core/infer/analysis.h"
#include "core/io/model_file.h"
#include "core/support/refuse.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_statistics.h"
#include "core/transform/dequantise/dequantise.h"
#include "core/transform/dequantise/quantised_node.h"
#include "core/transform/restore_weight.h"

#include <ranges>

namespace fixpoint {
namespace {

/// The weights of the float model, found by their numbers, since quantisers rename all else.
class FloatWeights {
public:
    explicit FloatWeights(const ModelIndex& source)
        : source_(source),
          onDisk_(loadModel(source.model().header->source.file).transform([](const Model& model) {
              return ModelIndex(model);
          }))
    {
        for (const GraphId graph : source.graphs()) {
            for (const ValueId value : source.graph(graph).values) {
                if (const std::optional<Tensor> tensor = storedTensor(source, value);
                    tensor && isFloat(tensor->dtype) && !tensor->sparse)
                    byShape_[tensor->dims].emplace_back(value, sampleOf(*tensor));
            }
        }
    }

    /// For a node that reads the decoded weights by now. Nothing where the float model has none
    /// that round to those.
    std::optional<Edit> restoring(const ModelIndex& own, NodeId node, std::size_t input,
                                  const DecodedWeights& weights) const
    {
        if (const ValueId value = nearestTo(weights.tensor, weights.step)) {
            // Where the float model's file has the weight, a script can name it there.
            const Tensor tensor = storedTensor(source_, value).value();
            const ValueId saved =
                onDisk_ ? onDisk_->findValue(source_.model().values[value].name) : ValueId{};
            const std::optional<Tensor> ofFile =
                saved ? storedTensor(*onDisk_, saved) : std::nullopt;
            if (ofFile && sameTensor(*ofFile, tensor))
                return RestoreWeight::of(own, node, input, *onDisk_, saved);
            return ConnectConstant{node, input, tensor};
        }
        // A Gemm may have become a MatMul.
        if (const ValueId value = weights.tensor.dims.size() == 2
                                      ? nearestTo(turnedMatrix(weights.tensor), weights.step)
                                      : ValueId{})
            return ConnectConstant{node, input, turnedMatrix(storedTensor(source_, value).value())};
        return std::nullopt;
    }

private:
    ValueId nearestTo(const Tensor& tensor, double step) const
    {
        const std::vector<double> own = sampleOf(tensor);
        const auto candidates = byShape_.find(tensor.dims);
        ValueId nearest;
        // Rounding moves a weight by less than a step in the mean, however it is done.
        double least = step * step * static_cast<double>(own.size());
        for (const auto& [value, sample] :
             candidates == byShape_.end() ? Candidates() : candidates->second) {
            double distance = 0;
            for (const auto [ours, theirs] : std::views::zip(own, sample))
                distance += (ours - theirs) * (ours - theirs);
            if (distance < least && storedTensor(source_, value)->dtype == tensor.dtype) {
                least = distance;
                nearest = value;
            }
        }
        return nearest;
    }

    using Candidates = std::vector<std::pair<ValueId, std::vector<double>>>;

    const ModelIndex& source_;
    Result<ModelIndex> onDisk_;
    std::map<std::vector<std::int64_t>, Candidates> byShape_;
};

/// The greatest magnitude, as a multiple of the median of those that are not 0.
double peakOf(const Tensor& tensor)
{
    std::vector<double> magnitudes;
    for (const double number : sampleOf(tensor)) {
        if (std::isnormal(number))
            magnitudes.push_back(std::abs(number));
    }
    std::ranges::sort(magnitudes);
    const Statistics statistics = statisticsOf(tensor).value_or(Statistics{});
    return magnitudes.empty() ? 0
                              : std::max(statistics.greatest, -statistics.least) /
                                    magnitudes[magnitudes.size() / 2];
}

/// Bell-shaped numbers peak at about 7 times their median.
constexpr double outlyingPeak = 40;

/// `activations` is what the layer has rounded, where the run has that in floats.
std::string adviceOn(const std::optional<Tensor>& activations)
{
    const double peak = activations && isFloat(activations->dtype) ? peakOf(*activations) : 0;
    if (peak < outlyingPeak)
        return {};
    return fmt::format("Its activations peak at {:.0f} times the usual; equalising their channels "
                       "would help, or scales by block.",
                       peak);
}

std::string adviceOn(const DecodedWeights& weights, const std::optional<Tensor>& activations)
{
    if (weights.bits < 8)
        return fmt::format(
            "Its weights have {} bits; 8 would help, or rounding them against real inputs.",
            weights.bits);
    if (const double peak = peakOf(weights.tensor); !weights.scaledAxis && peak > outlyingPeak)
        return fmt::format("One scale serves weights of which the largest is {:.0f} times the "
                           "usual; scales by channel would help.",
                           peak);
    if (std::string advice = adviceOn(activations); !advice.empty() || weights.scaledAxis)
        return advice;
    return "One scale serves all its weights; scales by channel may help.";
}

/// The float model's outputs, under the names that the quantised one has for them.
NamedTensors expectedOutputs(const KeptRun& run, const KeptRun& other)
{
    NamedTensors expected;
    for (const auto [own, its] : pairPorts(run.types.index(), other.types.index(), {}).outputs) {
        if (const std::optional<Tensor> tensor = other.tensorOf(its))
            expected[run.types.model().values[own].name] = *tensor;
    }
    return expected;
}

/// The layer, and the model in which it alone is float. Nothing where the node is no layer.
std::optional<std::pair<LayerHarm, Model>> withLayerInFloat(const KeptRun& run, NodeId node,
                                                            const FloatWeights& floats)
{
    const ModelIndex& index = run.types.index();
    const std::optional<FloatForm> form = floatFormOf(index, node);
    if (!form && (onlyPassesOn(run.types, node) || !hasQuantisedResult(index, node)))
        return std::nullopt;
    LayerHarm layer{.node = node, .edits = {DequantiseNode{node}}};
    const Result<Edited> inFloat = apply(index, layer.edits[0]);
    if (!inFloat)
        return std::nullopt;
    layer.advice = adviceOn(run.tensorOf(index.model().nodes[node].output(0)));
    ModelIndex after(inFloat->model);
    for (std::size_t input = 0; form && input < form->inputs.size(); ++input) {
        const auto* weights = std::get_if<DecodedWeights>(&form->inputs[input]);
        if (!weights)
            continue;
        if (const auto* data = std::get_if<ValueId>(&form->inputs.front());
            weights->tensor.dims.size() > 1)
            layer.advice = adviceOn(*weights, data ? run.tensorOf(*data) : std::nullopt);
        if (const std::optional<Edit> edit = floats.restoring(after, node, input, *weights)) {
            after = ModelIndex(orRefuse(apply(after, *edit)).model);
            layer.edits.push_back(*edit);
        }
    }
    return std::pair(std::move(layer), after.model());
}

} // namespace

Result<LayerRanking> rankQuantisedLayers(const Verification& comparison,
                                         const RunSettings& settings, const Context& context)
{
    return attempt([&] {
        if (!comparison.otherRun)
            refuse("Compare it with the float model first");
        const KeptRun& run = *comparison.run;
        const FloatWeights floats(comparison.otherRun->types.index());
        const NamedTensors expected = expectedOutputs(run, *comparison.otherRun);
        LayerRanking ranking{
            std::sqrt(harmOf(run.result.outputs, expected)), {}, run.result.runtime};
        const std::vector<NodeId>& order = run.types.index().graph(Model::mainGraph).order;
        for (double done = 0; const NodeId node : order) {
            context.progress(done++ / static_cast<double>(order.size()));
            auto found = withLayerInFloat(run, node, floats);
            if (!found)
                continue;
            auto& [layer, model] = *found;
            const TypedGraph types = Inferencer().types(model, run.types.options());
            const RunResult result = orRefuse(
                runForReal(types, {{run.inputs}, {}, settings}, {context.runner, context.stop})
                    .front());
            layer.errorWithout = std::sqrt(harmOf(result.outputs, expected));
            ranking.layers.push_back(std::move(layer));
        }
        if (ranking.layers.empty())
            refuse("The model has no quantised layer");
        std::ranges::stable_sort(ranking.layers, {}, &LayerHarm::errorWithout);
        return ranking;
    });
}

} // namespace fixpoint
