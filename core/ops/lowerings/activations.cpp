#include "core/ops/lowerings/term.h"

#include <numbers>

namespace fixpoint::lowerings {
namespace {

Term clipped(Term x, double low, double high)
{
    return x.into("Clip", {x.number(low), x.number(high)});
}

Term negativePart(Term x)
{
    return x.into("Min", {x.number(0)});
}

Term exactGelu(Term x)
{
    return x * ((x / std::numbers::sqrt2).into("Erf") + 1) * 0.5;
}

Term tanhGelu(Term x)
{
    constexpr double cubicShare = 0.044715;
    const Term inner = (x + x * x * x * cubicShare) * std::sqrt(2 / std::numbers::pi);
    return x * (inner.into("Tanh") + 1) * 0.5;
}

void reluAsMax(OpsetStep& node)
{
    node.replaceBy({input(node, 0).into("Max", {input(node, 0).number(0)})});
}

void reluAsClip(OpsetStep& node)
{
    node.replaceBy({input(node, 0).into("Clip", {input(node, 0).number(0)})});
}

void clipAsExtremes(OpsetStep& node)
{
    Term result = input(node, 0);
    if (node.input(1) || node.has("min"))
        result =
            result.into("Max", {node.input(1) ? input(node, 1) : result.number(node.real("min"))});
    if (node.input(2) || node.has("max"))
        result =
            result.into("Min", {node.input(2) ? input(node, 2) : result.number(node.real("max"))});
    node.replaceBy({result});
}

Term slopeOf(OpsetStep& node)
{
    return node.input(1) ? input(node, 1) : input(node, 0).number(node.real("alpha"));
}

void leakByRelu(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({x.into("Relu") - (-x).into("Relu") * slopeOf(node)});
}

void leakByWhere(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({where(x < 0, x * slopeOf(node), x)});
}

void hardSigmoid(OpsetStep& node)
{
    node.replaceBy({clipped(input(node, 0) * node.real("alpha") + node.real("beta"), 0, 1)});
}

void hardSwish(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({x * x.into("HardSigmoid", {}, {{"alpha", 1.0F / 6}, {"beta", 0.5F}})});
}

void elu(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({x.into("Relu") + (negativePart(x).into("Exp") - 1) * node.real("alpha")});
}

void selu(OpsetStep& node)
{
    node.replaceBy(
        {input(node, 0).into("Elu", {}, {{"alpha", node.real("alpha")}}) * node.real("gamma")});
}

void celu(OpsetStep& node)
{
    const Term x = input(node, 0);
    const double alpha = node.real("alpha");
    node.replaceBy({x.into("Relu") + ((negativePart(x) / alpha).into("Exp") - 1) * alpha});
}

void softsign(OpsetStep& node)
{
    node.replaceBy({input(node, 0) / (input(node, 0).into("Abs") + 1)});
}

void mish(OpsetStep& node)
{
    node.replaceBy({input(node, 0) * input(node, 0).into("Softplus").into("Tanh")});
}

void swish(OpsetStep& node)
{
    node.replaceBy({input(node, 0) * (input(node, 0) * node.real("alpha")).into("Sigmoid")});
}

void sigmoid(OpsetStep& node)
{
    node.replaceBy({1 / ((-input(node, 0)).into("Exp") + 1)});
}

void tanhBySigmoid(OpsetStep& node)
{
    node.replaceBy({(input(node, 0) * 2).into("Sigmoid") * 2 - 1});
}

void gelu(OpsetStep& node)
{
    const Term x = plusInput(node, input(node, 0), 1);
    const bool usesTanh = node.text("approximate") == "tanh" || node.signature().name == "FastGelu";
    node.replaceBy({usesTanh ? tanhGelu(x) : exactGelu(x)});
}

void biasSplitGelu(OpsetStep& node)
{
    const Term x = input(node, 0) + input(node, 1);
    const std::int64_t half = x.size(-1) / 2;
    node.replaceBy({x.sliced(-1, 0, half) * exactGelu(x.sliced(-1, half, 2 * half))});
}

void biasAdd(OpsetStep& node)
{
    node.replaceBy({input(node, 0) + input(node, 1) + input(node, 2)});
}

void thresholdedRelu(OpsetStep& node)
{
    const Term x = input(node, 0);
    node.replaceBy({where(x > node.real("alpha"), x, x.number(0))});
}

void shrink(OpsetStep& node)
{
    const Term x = floatInput(node, 0);
    const double bound = node.real("lambd");
    const double bias = node.real("bias");
    node.replaceBy({where(x < -bound, x + bias, where(x > bound, x - bias, x.number(0)))});
}

/// Before opset 13, the axes from `axis` on count as one.
Integers normalisedAxes(OpsetStep& node)
{
    constexpr int opsetOfOneAxis = 13;
    const std::int64_t axis = input(node, 0).axisOf(node.integer("axis"));
    return integersFrom(axis, node.opset() < opsetOfOneAxis ? node.rank(0) : axis + 1);
}

void softmax(OpsetStep& node)
{
    const Integers axes = normalisedAxes(node);
    const Term shifted = input(node, 0) - input(node, 0).reduced("ReduceMax", axes);
    const Term powers = shifted.into("Exp");
    const Term sum = powers.reduced("ReduceSum", axes);
    node.replaceBy({node.signature().name == "Softmax" ? powers / sum : shifted - sum.into("Log")});
}

void softmaxAtTheEnd(OpsetStep& node)
{
    const Integers axes = normalisedAxes(node);
    Integers order = integersFrom(0, node.rank(0));
    if (axes.back() == order.back())
        refuse("it is along the last axis already");
    std::swap(order[static_cast<std::size_t>(axes[0])], order.back());
    const Term moved = input(node, 0).transposed(order);
    node.replaceBy({moved.into(node.signature().name, {}, {{"axis", -1}}).transposed(order)});
}

void hardmax(OpsetStep& node)
{
    const Term x = input(node, 0);
    const Integers axes = normalisedAxes(node);
    if (axes.size() != 1)
        refuse("it is along several axes");
    const Term places = x.places(axes[0]).unsqueezed(integersFrom(1, x.rank() - axes[0]));
    node.replaceBy(
        {x.into("ArgMax", {}, {{"axis", axes[0]}}).into("Equal", {places}).as(x.dtype())});
}

} // namespace

std::vector<Lowering> ofActivations()
{
    return {
        {"Relu", "as a Max", reluAsMax},
        {"Relu", "as a Clip", reluAsClip},
        {"Clip", "with Max and Min", clipAsExtremes},
        {"LeakyRelu PRelu", "with Where", leakByWhere},
        {"LeakyRelu PRelu", "with Relu", leakByRelu},
        {"HardSigmoid", "with Clip", hardSigmoid},
        {"HardSwish", "with HardSigmoid", hardSwish},
        {"Elu", "with Exp", elu},
        {"Selu", "with Elu", selu},
        {"Celu", "with Exp", celu},
        {"Softsign", "with Abs", softsign},
        {"Mish", "with Softplus", mish},
        {"Swish com.microsoft.QuickGelu", "with Sigmoid", swish},
        {"Sigmoid", "with Exp", sigmoid},
        {"Tanh", "with Sigmoid", tanhBySigmoid},
        {"Gelu com.microsoft.Gelu com.microsoft.BiasGelu com.microsoft.FastGelu", "as its formula",
         gelu},
        {"com.microsoft.BiasSplitGelu", "as its formula", biasSplitGelu},
        {"com.microsoft.BiasAdd", "as Adds", biasAdd},
        {"ThresholdedRelu", "with Where", thresholdedRelu},
        {"Shrink", "with Where", shrink},
        {"Softmax LogSoftmax", "with Exp", softmax},
        {"Softmax LogSoftmax", "along the last axis", softmaxAtTheEnd},
        {"Hardmax", "with ArgMax", hardmax},
    };
}

} // namespace fixpoint::lowerings
