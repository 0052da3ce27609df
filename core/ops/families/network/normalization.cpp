#include "core/ops/families/network/normalization.h"

#include "core/ops/broadcasting.h"
#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/steps/steps.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Requires each input after the first to have one value for each channel of the first, and gives
/// the shape of that.
std::optional<Shape> requirePerChannel(RuleContext& node, std::size_t leastRank)
{
    std::optional<Shape> shape = node.shape(0, leastRank);
    Dim channels;
    // A vector is a batch with one channel.
    if (shape)
        channels = shape->size() > 1 ? (*shape)[1] : 1;
    for (std::size_t input = 1; input < node.inputCount(); ++input)
        channels = requireShape(node, input, {{channels, "the number of channels"}})[0];
    if (shape && shape->size() > 1 && !(*shape)[1].isKnown())
        (*shape)[1] = channels;
    return shape;
}

void batchNormalization(RuleContext& node)
{
    // Before opset 9, spatial = 0 gave each activation its own statistics.
    const bool isPerChannel = node.intAttributeOr("spatial", 1) != 0;
    node.setShape(0, isPerChannel ? requirePerChannel(node, 1) : node.shape(0, 2));
    for (std::size_t output = 1; output < node.outputCount(); ++output)
        node.setShape(output, isPerChannel ? node.dims(3, 1) : node.shape(3));
    const bool isTraining = node.flag("training_mode");
    if (node.opset() >= 14 && node.outputCount() != (isTraining ? 3 : 1))
        node.report({Fault::Subject::Signature,
                     isTraining ? "in training mode it must have 3 outputs"
                                : "it has running statistics as outputs, but training_mode is 0"});
}

void instanceNormalization(RuleContext& node)
{
    node.setShape(0, requirePerChannel(node, 3));
}

void groupNormalization(RuleContext& node)
{
    const Dim groups = node.intAttribute("num_groups", {.min = 1});
    const bool isPerChannel = node.opset() >= 21;
    const auto shape = isPerChannel ? requirePerChannel(node, 2) : node.shape(0, 2);
    node.setShape(0, shape);
    if (shape)
        node.require(divisible((*shape)[1], groups), "the number of channels", "num_groups");
    for (std::size_t input = 1; !isPerChannel && input < node.inputCount(); ++input)
        requireShape(node, input, {{groups, "num_groups"}});
}

void layerNormalization(RuleContext& node)
{
    node.setShape(0, node.shape(0));
    const auto statistics = layerStatisticsShape(node, 0, {1, 2});
    for (const std::size_t output : {1UZ, 2UZ})
        node.setOutput(output, node.dtypeAttribute("stash_type", DType::Float32), statistics);
}

void rmsNormalization(RuleContext& node)
{
    node.setShape(0, node.shape(0));
    layerStatisticsShape(node, 0, {1});
}

void lpNormalization(RuleContext& node)
{
    node.setShape(0, node.shape(0));
    node.intAttribute("p", {.min = 1, .max = 2});
    if (const auto rank = node.input(0).rank())
        node.axis(node.intAttribute("axis"), *rank);
}

void meanVarianceNormalization(RuleContext& node)
{
    node.setShape(0, node.shape(0));
    const auto rank = node.input(0).rank();
    if (rank && node.hasAttribute("axes"))
        node.axes(*node.intsAttribute("axes"), *rank);
}

void localResponseNormalization(RuleContext& node)
{
    node.setShape(0, node.shape(0, 3));
    node.intAttribute("size", {.min = 1});
}

} // namespace

std::optional<Shape> layerStatisticsShape(RuleContext& node, std::size_t data,
                                          std::initializer_list<std::size_t> parameters)
{
    std::optional<Shape> shape = node.shape(data, 1);
    if (!shape)
        return std::nullopt;
    const std::size_t first = node.axis(node.intAttributeOr("axis", -1), shape->size());
    for (const std::size_t input : parameters)
        requireStretchesTo(node, input, *shape, node.inputName(data));
    std::ranges::fill(std::span(*shape).subspan(first), 1);
    return shape;
}

Family normalizationFamily()
{
    return {"Normalisation",
            Purpose::Normalization,
            "",
            {
                {"BatchNormalization",
                 batchNormalization,
                 {.kinds = KindRules{Lifting::weightsFrom(1).together()},
                  .steps = steps::batchNormalization}},
                {"InstanceNormalization", instanceNormalization, {.kinds = liftsWeights}},
                {.name = "GroupNormalization",
                 .infer = groupNormalization,
                 .traits = {.kinds = liftsWeights,
                            .steps = steps::groupNormalization,
                            .definition = steps::defineGroupNormalization},
                 .note = "The scale and bias have a value for each group in opset 18, and for each "
                         "channel from opset 21."},
                {"LayerNormalization",
                 layerNormalization,
                 {.kinds = liftsWeights,
                  .axis = AxisRole::MixedOnwards,
                  .steps = steps::layerNormalization,
                  .definition = steps::defineLayerNormalization}},
                {"RMSNormalization",
                 rmsNormalization,
                 {.axis = AxisRole::MixedOnwards,
                  .steps = steps::rmsNormalization,
                  .definition = steps::defineRmsNormalization}},
                {"LpNormalization", lpNormalization, {.axis = AxisRole::Mixed}},
                {"MeanVarianceNormalization",
                 meanVarianceNormalization,
                 {.definition = steps::defineMeanVarianceNormalization}},
                {"LRN", localResponseNormalization},
            }};
}

} // namespace fixpoint
