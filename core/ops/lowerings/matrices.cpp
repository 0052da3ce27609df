#include "core/ops/lowerings/term.h"
#include "core/ops/steps/steps.h"
#include "core/support/text.h"

namespace fixpoint::lowerings {
namespace {

Term factorOf(OpsetStep& node, std::size_t index, std::string_view turnedBy)
{
    const Term factor = input(node, index);
    if (node.integer(turnedBy) == 0 || factor.rank() < 2)
        return factor;
    Integers order = integersFrom(0, factor.rank());
    std::swap(order.end()[-1], order.end()[-2]);
    return factor.transposed(order);
}

/// For the operators in which ONNX Runtime has fused one.
Term withActivation(OpsetStep& node, Term x, const std::vector<float>& numbers)
{
    const std::string name = node.text("activation");
    if (name.empty())
        return x;
    if (name == "Relu" || name == "Sigmoid" || name == "Tanh")
        return x.into(name);
    if (name == "LeakyRelu" && !numbers.empty())
        return x.into(name, {}, {{"alpha", numbers[0]}});
    if (name == "HardSigmoid" && numbers.size() == 2)
        return x.into(name, {}, {{"alpha", numbers[0]}, {"beta", numbers[1]}});
    if (name == "Clip" && numbers.size() == 2)
        return x.into(name, {x.number(numbers[0]), x.number(numbers[1])});
    refuse("its activation {} has no other form", inQuotes(name));
}

void gemmAsMatMul(OpsetStep& node)
{
    refuseAttributes(node, {"transBatchA", "transBatchB"});
    floatInput(node, 0);
    Term y = factorOf(node, 0, "transA").into("MatMul", {factorOf(node, 1, "transB")}) *
             node.real("alpha");
    if (node.input(2) && node.real("beta") != 0)
        y = y + input(node, 2) * node.real("beta");
    node.replaceBy(
        {withActivation(node, y, {node.real("activation_alpha"), node.real("activation_beta")})});
}

void matMulAsGemm(OpsetStep& node)
{
    const Term a = input(node, 0);
    if (node.rank(1) != 2 || a.rank() < 1)
        refuse("its second factor is no matrix");
    const Term rows =
        a.reshaped({product(std::span(a.shape()).first(a.shape().size() - 1)), a.dim(-1)});
    node.replaceBy({rows.into("Gemm", {input(node, 1)}).reshaped(resultShape(node))});
}

void fusedConv(OpsetStep& node)
{
    std::vector<ValueId> weights{input(node, 1)};
    if (node.input(2))
        weights.push_back(node.input(2));
    const Term sum = plusInput(node, input(node, 0).into("Conv", weights, windowOf(node)), 3);
    node.replaceBy({withActivation(node, sum, node.get<std::vector<float>>("activation_params"))});
}

/// A window along one axis becomes one of height 1.
void windowInTwoAxes(OpsetStep& node)
{
    if (node.rank(0) != 3 || node.needsOutput(1))
        refuse("it does not slide along one axis");
    const auto prepend = [&](const char* name, std::int64_t first) {
        if (node.has(name))
            node.set(name, Integers{first, node.integers(name).back()});
    };
    for (const char* name : {"kernel_shape", "strides", "dilations", "output_shape"})
        prepend(name, 1);
    prepend("output_padding", 0);
    if (const Integers pads = node.integers("pads"); pads.size() == 2)
        node.set("pads", Integers{0, pads[0], 0, pads[1]});
    std::vector<ValueId> inputs = node.inputs();
    for (ValueId& each : inputs | std::views::take(2))
        each = Term(node, each).unsqueezed({2});
    node.replaceBy({Term(node, node.addCopy(inputs)[0]).into("Squeeze", {node.list({2})})});
}

} // namespace

OpsetStep::Attributes windowOf(const OpsetStep& node)
{
    OpsetStep::Attributes attributes;
    for (const char* name : {"dilations", "kernel_shape", "pads", "strides"}) {
        if (node.has(name))
            attributes.emplace_back(name, node.integers(name));
    }
    if (node.has("auto_pad"))
        attributes.emplace_back("auto_pad", node.text("auto_pad"));
    if (node.has("group"))
        attributes.emplace_back("group", node.integer("group"));
    return attributes;
}

std::vector<Lowering> ofMatrices()
{
    return {
        {"Einsum", "as a MatMul", steps::defineEinsum},
        {"Gemm com.microsoft.FusedGemm com.microsoft.FusedMatMul", "as a MatMul", gemmAsMatMul},
        {"MatMul", "as a Gemm", matMulAsGemm},
        {"com.microsoft.FusedConv", "in standard operators", fusedConv},
        {"Conv ConvTranspose MaxPool AveragePool", "in two axes", windowInTwoAxes},
    };
}

} // namespace fixpoint::lowerings
