#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/steps/steps.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// The value of an integer input that counts something.
Dim countIn(RuleContext& node, std::size_t input, std::int64_t least = 1)
{
    const Dim count = node.single(input).value;
    return node.require(atLeast(count, least), node.inputName(input)) ? count : Dim::unknown();
}

/// The spectrum of a real signal is symmetric, so its first half tells all.
Dim uniqueBins(Dim length)
{
    return length / 2 + 1;
}

void requireRealOrComplex(RuleContext& node, Dim parts)
{
    node.require(stretchable(parts, 2), "the signal's last axis (real or complex)");
}

void dft(RuleContext& node)
{
    std::optional<Shape> shape = node.shape(0, 2);
    if (!shape)
        return;
    const bool isOneSided = node.flag("onesided");
    const bool givesReal = isOneSided && node.flag("inverse");
    requireRealOrComplex(node, shape->back());
    if (isOneSided)
        node.require(equal(shape->back(), givesReal ? 2 : 1),
                     "the signal's last axis in a one-sided transform");
    shape->back() = givesReal ? 1 : 2;

    const Dim stated = node.hasInput(2) ? node.single(2).value : node.intAttributeOr("axis", -2);
    const std::span<Dim> signalAxes = std::span(*shape).first(shape->size() - 1);
    if (!stated.isNumber()) {
        if (isOneSided || node.hasInput(1))
            std::ranges::fill(signalAxes, Dim::unknown());
        node.setShape(0, shape);
        return;
    }
    const std::size_t axis = node.axis(*stated.number(), shape->size());
    if (axis == signalAxes.size())
        node.fail("axis is {}, but the last axis holds the real and imaginary parts", stated);
    Dim& size = signalAxes[axis];
    const Dim length = node.hasInput(1) ? countIn(node, 1) : givesReal ? 2 * (size - 1) : size;
    size = isOneSided && !givesReal ? uniqueBins(length) : length;
    node.setShape(0, shape);
}

void stft(RuleContext& node)
{
    enum Input : std::size_t { Signal, Step, Window, FrameLength };
    // The runtime also takes a real signal without its last axis.
    const Shape signal = node.shape(Signal, 2, 3).value_or(Shape(2));
    if (signal.size() == 3)
        requireRealOrComplex(node, signal[2]);
    Dim frame = node.hasInput(FrameLength) ? countIn(node, FrameLength) : Dim::unknown();
    frame = requireShape(node, Window, {{frame, "frame_length"}})[0];
    if (!node.hasInput(Window) && !node.hasInput(FrameLength))
        frame = signal[1];

    const bool fits =
        node.require(atLeast(signal[1], frame), "the signal's length", "the frame's length");
    const Dim frames = fits ? (signal[1] - frame) / countIn(node, Step) + 1 : Dim::unknown();
    const Dim bins = node.flag("onesided") ? uniqueBins(frame) : frame;
    node.setShape(0, Shape{signal[0], frames,
                           node.hasAttribute("onesided") ? bins : node.disputed(bins, frame), 2});
}

void window(RuleContext& node)
{
    node.setOutput(0, node.dtypeAttribute("output_datatype"), Shape{countIn(node, 0, 0)});
}

void melWeightMatrix(RuleContext& node)
{
    for (std::size_t input = 2; input < node.inputCount(); ++input)
        requireSingle(node, input);
    node.setOutput(0, node.dtypeAttribute("output_datatype"),
                   Shape{uniqueBins(countIn(node, 1, 0)), countIn(node, 0, 0)});
}

} // namespace

Family signalFamily()
{
    return {"Signal processing",
            Purpose::Math,
            "",
            {
                {.name = "DFT",
                 .infer = dft,
                 .traits = {.steps = steps::dft},
                 .note = "A one-sided inverse transform gives a real signal of full length, as in "
                         "ONNX's tests; ONNX Runtime 1.26 differs."},
                {.name = "STFT",
                 .infer = stft,
                 .note = "Without the attribute onesided the result is one-sided, as in ONNX's "
                         "tests; onnx's inference takes it to be whole."},
                {"HannWindow", window},
                {"HammingWindow", window, {.steps = steps::hammingWindow}},
                {"BlackmanWindow", window},
                {"MelWeightMatrix", melWeightMatrix, {.floats = FloatRole::NeedsFull}},
            }};
}

} // namespace fixpoint
