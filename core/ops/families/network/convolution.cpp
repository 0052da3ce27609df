#include "core/ops/families/network/convolution.h"

#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"

namespace fixpoint {
namespace {

constexpr IntLimits groupLimits{.min = 1, .max = maxNamedSize};

/// The weights tell it best: where the data disagrees, the data is what a user got wrong.
std::optional<std::size_t> spatialRankOf(RuleContext& node, const ConvolutionInputs& inputs)
{
    for (const std::size_t input : {inputs.weights, inputs.data}) {
        if (const auto& shape = node.shape(input, 3))
            return shape->size() - 2;
    }
    const std::size_t listed = node.listLength("kernel_shape");
    return listed == 0 ? std::nullopt : std::optional(listed);
}

std::vector<Window> kernelWindows(RuleContext& node, std::size_t weights, Shape kernel)
{
    const auto stated = spatialAttribute(node, "kernel_shape", kernel.size(), 1);
    for (std::size_t axis = 0; stated && axis < kernel.size(); ++axis)
        kernel[axis] = node.unify(kernel[axis], (*stated)[axis],
                                  spatialAxisName(node, weights, axis), "its kernel_shape");
    if (padsAutomatically(node) && node.hasAttribute("pads"))
        node.report(
            {Fault::Subject::Signature, "it has both auto_pad and pads, but may have only one"});
    return windowsOf(node, kernel);
}

void requireBias(RuleContext& node, std::optional<std::size_t> bias, Dim channels)
{
    // The runtime takes the values in any shape.
    if (bias)
        node.require(equal(node.input(*bias).elementCount(), channels),
                     "the length of " + node.inputName(*bias), "the number of output channels");
}

Dim convolvedSize(RuleContext& node, const Window& window, Dim size, std::string_view axisName)
{
    if (padsToSame(node))
        return ceilDiv(size, window.stride);
    return requireWindowFits(node, window, size, axisName) ? window.positions(size)
                                                           : Dim::unknown();
}

void conv(RuleContext& node)
{
    node.setShape(0, convolvedShape(node, {.bias = 2}));
}

Expected filtersOf(const std::optional<Shape>& result)
{
    return {result ? (*result)[1] : Dim::unknown(), "the number of output channels"};
}

void convInteger(RuleContext& node)
{
    node.setShape(0, convolvedShape(node, {}));
    requireSingle(node, 2);
    requireOneOrEach(node, 3, filtersOf(node.output(0).shape));
}

void qLinearConv(RuleContext& node)
{
    node.setShape(0, convolvedShape(node, {.weights = 3, .bias = 8}));
    for (const std::size_t input : {1UZ, 2UZ, 6UZ, 7UZ})
        requireSingle(node, input);
    for (const std::size_t input : {4UZ, 5UZ})
        requireOneOrEach(node, input, filtersOf(node.output(0).shape));
}

void deformConv(RuleContext& node)
{
    const auto result = convolvedShape(node, {.bias = 3});
    if (!result)
        return;
    const std::size_t rank = result->size() - 2;
    const Dim groups = node.intAttribute("offset_group", groupLimits);
    node.require(divisible(imagesOf(node, 0, rank).channels, groups),
                 "the number of input channels", "offset_group");
    const Dim samples = groups * product(imagesOf(node, 1, rank).spatial);

    std::vector<Expected> axes{{result->front(), "the batch size"},
                               {samples, "offset_group times the kernel's elements"}};
    for (const Dim size : std::span(*result).subspan(2))
        axes.push_back({size, "the output's size"});
    requireShape(node, 4, axes);
    axes[1] = {samples * static_cast<std::int64_t>(rank),
               "offset_group times the kernel's elements times its rank"};
    Shape shape = requireShape(node, 2, axes);
    shape[1] = (*result)[1];
    node.setShape(0, shape);
}

/// output_shape may also list the batch and the channels, which say nothing new.
std::optional<Shape> statedOutputSizes(RuleContext& node, std::size_t rank)
{
    if (node.listLength("output_shape") != rank + 2)
        return spatialAttribute(node, "output_shape", rank, 1);
    const auto sizes = *node.intsAttribute("output_shape");
    return Shape(sizes.begin() + 2, sizes.end());
}

Dim transposedSize(RuleContext& node, const Window& window, Dim size, Dim outputPadding)
{
    const Dim full = window.sizeFor(size) + outputPadding;
    if (!padsToSame(node))
        return full;
    const Dim overlap = window.reach() - window.stride;
    return node.disputed(size * window.stride + min(overlap + outputPadding, 0),
                         full - max(overlap, 0));
}

void convTranspose(RuleContext& node)
{
    const auto rank = spatialRankOf(node, {});
    if (!rank)
        return;
    const Dim group = node.intAttribute("group", groupLimits);
    const Images data = imagesOf(node, 0, *rank);
    const auto [inputChannels, filtersPerGroup, kernel] = imagesOf(node, 1, *rank);
    node.require(equal(data.channels, inputChannels), "the number of input channels",
                 "what the weights are for");
    node.require(divisible(inputChannels, group), node.axisName(1, 0), "group");

    Images result{data.batch, filtersPerGroup * group};
    requireBias(node, 2, result.channels);
    const std::vector<Window> windows = kernelWindows(node, 1, kernel);
    const Shape extra =
        spatialAttribute(node, "output_padding", *rank, 0).value_or(Shape(*rank, 0));
    const auto stated = statedOutputSizes(node, *rank);
    for (std::size_t axis = 0; axis < *rank; ++axis) {
        const Dim size = stated
                             ? (*stated)[axis]
                             : transposedSize(node, windows[axis], data.spatial[axis], extra[axis]);
        const bool isLeft =
            node.require(atLeast(size, 1), fmt::format("axis {} of the output", axis + 2));
        result.spatial.push_back(isLeft ? size : Dim::unknown());
    }
    node.setShape(0, result.shape());
}

void causalConvWithState(RuleContext& node)
{
    const auto [batch, dataChannels, length] = node.dims<3>(0);
    const Shape weights =
        requireShape(node, 1, {{dataChannels, "the number of input channels"}, {1}, {}});
    const Expected channels{weights[0], "the number of channels"};
    node.require(atLeast(weights[2], 1), "the kernel's size");
    requireShape(node, 2, {channels});
    node.setShape(0, Shape{batch, channels.size, length});
    const Dim history = (weights[2] - 1) * node.intAttributeOr("dilation", 1, {.min = 1});
    node.setShape(1, requireShape(node, 3,
                                  {{batch, "the batch size"},
                                   channels,
                                   {history, "how far the kernel reaches back"}}));
}

void col2Im(RuleContext& node)
{
    const auto [batch, rows, blocks] = node.dims<3>(0);
    const auto statedImage = node.integers(1);
    const auto statedBlock = node.integers(2);
    if (!statedImage && !statedBlock)
        return;
    const std::size_t rank = statedImage ? statedImage->size() : statedBlock->size();
    const Shape image = statedImage.value_or(Shape(rank));
    const Shape block = statedBlock.value_or(Shape(rank));
    if (block.size() != rank)
        node.fail("image_shape has length {} and block_shape has length {}, but they must be equal",
                  rank, block.size());

    const std::vector<Window> windows = windowsOf(node, block);
    Dim places = 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        node.require(atLeast(block[axis], 1), fmt::format("entry {} of block_shape", axis));
        requireWindowFits(node, windows[axis], image[axis],
                          fmt::format("entry {} of image_shape", axis));
        places = places * windows[axis].positions(image[axis]);
    }
    node.require(equal(blocks, places), node.axisName(0, 2), "the number of blocks in the image");
    const bool divides = node.require(divisible(rows, product(block)), node.axisName(0, 1),
                                      "the number of elements of a block");
    node.setShape(0, Images{batch, divides ? rows / product(block) : Dim(), image}.shape());
}

} // namespace

std::optional<Shape> convolvedShape(RuleContext& node, const ConvolutionInputs& inputs,
                                    Channels order)
{
    const auto rank = spatialRankOf(node, inputs);
    if (!rank)
        return std::nullopt;
    const Dim group = node.intAttributeOr("group", 1, groupLimits);
    const Images data = imagesOf(node, inputs.data, *rank, order);
    const auto [filters, channelsPerGroup, kernel] = imagesOf(node, inputs.weights, *rank);
    node.require(equal(data.channels, channelsPerGroup * group), "the number of input channels",
                 group == 1 ? "what the weights are for"
                            : fmt::format("what the weights are for ({} groups of {})", group,
                                          channelsPerGroup));
    node.require(divisible(filters, group), "the number of output channels", "group");
    requireBias(node, inputs.bias, filters);

    Images result{data.batch, filters};
    const std::vector<Window> windows = kernelWindows(node, inputs.weights, kernel);
    for (std::size_t axis = 0; axis < *rank; ++axis)
        result.spatial.push_back(convolvedSize(node, windows[axis], data.spatial[axis],
                                               spatialAxisName(node, inputs.data, axis, order)));
    return result.shape(order);
}

Family convolutionFamily()
{
    return {
        "Convolution",
        Purpose::Layer,
        "",
        {
            counting(convolves<1>, {"Conv", conv, {.kinds = liftsWeights}, {autoPadChoice()}}),
            counting(convolves<1>, {"ConvInteger", convInteger, {}, {autoPadChoice()}}),
            counting(convolves<3>, {"QLinearConv", qLinearConv, {}, {autoPadChoice()}}),
            counting(
                convolvesBackwards,
                {"ConvTranspose",
                 convTranspose,
                 {.kinds = liftsWeights},
                 {autoPadChoice()},
                 "With SAME padding a size is the input's times the stride, as in ONNX Runtime, "
                 "and less where the kernel is too small to reach that."}),
            counting(convolves<1>,
                     {"DeformConv", deformConv, {.kinds = KindRules{Lifting::weightsAt({1, 3})}}}),
            counting(convolves<1>, {"CausalConvWithState",
                                    causalConvWithState,
                                    {},
                                    {{"activation", {"none", "silu", "swish"}}}}),
            {"Col2Im", col2Im, {.kinds = liftsParameters}},
        }};
}

} // namespace fixpoint
