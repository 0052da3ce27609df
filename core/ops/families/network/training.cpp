#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

/// Scores are [batch, classes, ...], and their labels lack the axis of classes.
void classificationLoss(RuleContext& node)
{
    const auto& scores = node.shape(0, 2);
    std::optional<Shape> labels = node.shape(1, 1);
    if (scores) {
        std::vector<Expected> axes{{scores->front(), "the batch size"}};
        for (const Dim size : std::span(*scores).subspan(2))
            axes.push_back({size, "the matching axis of the scores"});
        labels = requireShape(node, 1, axes);
        requireShape(node, 2, {{(*scores)[1], "the number of classes"}});
    }
    node.setShape(0, node.stringAttribute("reduction") == "none" ? labels : Shape{});
    node.setShape(1, scores);
}

/// After the rate and the step count come the tensors, their gradients and `States` more lists.
/// The outputs are the new tensors and the new states.
template <std::size_t States>
void optimizer(RuleContext& node)
{
    constexpr std::size_t first = 2;
    constexpr std::size_t lists = 2 + States;
    requireSingle(node, 0);
    requireSingle(node, 1);
    const std::size_t given = node.inputCount() - first;
    if (given % lists != 0)
        node.stop({Fault::Subject::Signature,
                   fmt::format("it has {} after R and T, but needs {} for each tensor",
                               counted(given, "input"), lists)});
    const std::size_t tensors = given / lists;
    if (node.outputCount() != given - tensors)
        node.stop({Fault::Subject::Signature,
                   fmt::format("it has {}, but must have {}", counted(node.outputCount(), "output"),
                               given - tensors)});
    for (std::size_t output = 0; output < node.outputCount(); ++output) {
        const Type& old = node.input(first + output + (output < tensors ? 0 : tensors));
        node.setOutput(output, old.dtype, old.shape);
    }
}

void gradient(RuleContext& node)
{
    const std::size_t variables = node.listLength("xs");
    const std::size_t named = variables + node.listLength("zs");
    if (node.inputCount() != named)
        node.stop(
            {Fault::Subject::Signature, fmt::format("it has {}, but xs and zs name {}",
                                                    counted(node.inputCount(), "input"), named)});
    if (node.outputCount() > variables)
        node.stop({Fault::Subject::Signature,
                   fmt::format("it has {}, but xs names {}", counted(node.outputCount(), "output"),
                               variables)});
    for (std::size_t output = 0; output < node.outputCount(); ++output)
        node.setOutput(output, node.input(output).dtype, node.shape(output));
}

} // namespace

Family lossFamily()
{
    const Choice reduction{"reduction", {"mean", "sum", "none"}};
    return {"Losses",
            Purpose::Math,
            "",
            {
                {"NegativeLogLikelihoodLoss", classificationLoss, {}, {reduction}},
                {"SoftmaxCrossEntropyLoss", classificationLoss, {}, {reduction}},
            }};
}

Family trainingFamily()
{
    return {"Training (preview)",
            Purpose::Math,
            "ai.onnx.preview.training",
            {
                {"Adagrad", optimizer<1>},
                {"Momentum", optimizer<1>, {}, {{"mode", {"standard", "nesterov"}}}},
                {"Adam", optimizer<2>},
                {"Gradient", gradient},
            }};
}

} // namespace fixpoint
