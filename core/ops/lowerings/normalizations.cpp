#include "core/ops/lowerings/term.h"
#include "core/ops/steps/steps.h"

namespace fixpoint::lowerings {
namespace {

/// Statistics are not taken in a float of 16 bits.
Term widened(Term x)
{
    return x.dtype() == DType::Float64 ? x : x.as(DType::Float32);
}

/// A vector, so that it broadcasts along the channels of input 0.
Term alongChannels(OpsetStep& node, Term vector)
{
    if (vector.rank() != 1)
        refuse("it has more than one number for a channel");
    return vector.unsqueezed(integersFrom(1, node.rank(0) - 1));
}

Term overRootMeanSquare(OpsetStep& node, Term x, const Integers& axes)
{
    return x / ((x * x).reduced("ReduceMean", axes) + node.real("epsilon")).into("Sqrt");
}

Term standardised(OpsetStep& node, Term x, const Integers& axes)
{
    const Term wide = widened(x);
    return overRootMeanSquare(node, wide - wide.reduced("ReduceMean", axes), axes).as(x.dtype());
}

void batchNormalization(OpsetStep& node)
{
    refuseAttributes(node, {"training_mode"});
    const Term x = input(node, 0);
    const Term deviation = (widened(input(node, 4)) + node.real("epsilon")).into("Sqrt");
    const Term factor = input(node, 1).as(deviation.dtype()) / deviation;
    const auto perChannel = [&](Term vector) { return alongChannels(node, vector.as(x.dtype())); };
    // One offset for the mean and the bias would lose the digits of data that lies far from 0.
    node.replaceBy(
        {(x - perChannel(input(node, 3))) * perChannel(factor) + perChannel(input(node, 2))});
}

void instanceNormalization(OpsetStep& node)
{
    const Term normal = standardised(node, input(node, 0), integersFrom(2, node.rank(0)));
    node.replaceBy(
        {normal * alongChannels(node, input(node, 1)) + alongChannels(node, input(node, 2))});
}

void lpNormalization(OpsetStep& node)
{
    const Term x = input(node, 0);
    const Term norm =
        x.reduced(node.integer("p") == 1 ? "ReduceL1" : "ReduceL2", {node.integer("axis")});
    node.replaceBy({x / where(norm > 0, norm, x.number(1))});
}

void localResponse(OpsetStep& node)
{
    const Term x = input(node, 0);
    const std::int64_t window = node.integer("size");
    Integers pads(2 * x.shape().size());
    pads.at(1) = (window - 1) / 2;
    pads.at(1 + x.shape().size()) = window / 2;
    const Term squares = (x * x).into("Pad", {node.list(pads)});
    Term sum = squares.sliced(1, 0, x.size(1));
    for (std::int64_t start = 1; start < window; ++start)
        sum = sum + squares.sliced(1, start, start + x.size(1));
    const Term base = sum * (node.real("alpha") / static_cast<double>(window)) + node.real("bias");
    node.replaceBy({x / base.into("Pow", {x.number(node.real("beta"))})});
}

Term layerNormalised(OpsetStep& node, Term x, ValueId scale, ValueId bias)
{
    return x.into("LayerNormalization", bias ? std::vector{scale, bias} : std::vector{scale},
                  {{"epsilon", node.real("epsilon")}});
}

void skipLayerNormalization(OpsetStep& node)
{
    const Term sum = plusInput(node, input(node, 0) + input(node, 1), 4);
    node.replaceBy({layerNormalised(node, sum, input(node, 2), node.input(3)), {}, {}, sum});
}

void skipRmsNormalization(OpsetStep& node)
{
    const Term sum = plusInput(node, input(node, 0) + input(node, 1), 3);
    const Term normal = overRootMeanSquare(node, widened(sum), {-1}).as(sum.dtype());
    node.replaceBy({normal * input(node, 2), {}, {}, sum});
}

void embedLayerNormalization(OpsetStep& node)
{
    enum Input : std::size_t {
        Ids,
        SegmentIds,
        Words,
        Positions,
        Segments,
        Scale,
        Bias,
        Mask,
        PositionIds,
        Later
    };
    refuseInputsFrom(node, Later);
    const Term ids = input(node, Ids);
    const Term places = node.input(PositionIds) ? input(node, PositionIds) : ids.places(1);
    Term sum = input(node, Words).gathered(0, ids) + input(node, Positions).gathered(0, places);
    if (node.input(SegmentIds))
        sum = sum + input(node, Segments).gathered(0, input(node, SegmentIds));
    const Term isSeen = node.input(Mask)
                            ? input(node, Mask).into("Equal", {ids.number(1)}).as(DType::Int32)
                            : ids * 0;
    const Term counts = isSeen.into("ReduceSum", {node.list({1})}, {{"keepdims", 0}});
    node.replaceBy(
        {layerNormalised(node, sum, input(node, Scale), input(node, Bias)), counts, sum});
}

void groupNorm(OpsetStep& node)
{
    const bool endsInChannels = node.integer("channels_last") != 0;
    const Term x = endsInChannels ? input(node, 0).transposed({0, 3, 1, 2}) : input(node, 0);
    const std::int64_t groups = node.integer("groups");
    const Term grouped = x.reshaped({x.dim(0), groups, x.dim(1) / groups * x.dim(2) * x.dim(3)});
    const auto perChannel = [&](std::size_t index) {
        return alongChannels(node, input(node, index).as(x.dtype()));
    };
    Term y = standardised(node, grouped, {2}).reshaped(x.shape()) * perChannel(1) + perChannel(2);
    if (node.integer("activation") != 0)
        y = y * y.into("Sigmoid");
    node.replaceBy({endsInChannels ? y.transposed({0, 2, 3, 1}) : y});
}

} // namespace

std::vector<Lowering> ofNormalizations()
{
    return {
        {"BatchNormalization", "as a scale and a shift", batchNormalization},
        {"InstanceNormalization", "with means", instanceNormalization},
        {"LpNormalization", "with a reduction", lpNormalization},
        {"LRN", "with shifted sums", localResponse},
        {"LayerNormalization", "with means", steps::defineLayerNormalization},
        {"SimplifiedLayerNormalization", "with a mean", steps::defineRmsNormalization},
        {"com.microsoft.SkipLayerNormalization", "in standard operators", skipLayerNormalization},
        {"com.microsoft.SkipSimplifiedLayerNormalization", "in standard operators",
         skipRmsNormalization},
        {"com.microsoft.EmbedLayerNormalization", "in standard operators", embedLayerNormalization},
        {"com.microsoft.GroupNorm", "in standard operators", groupNorm},
    };
}

} // namespace fixpoint::lowerings
