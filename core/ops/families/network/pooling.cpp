#include "core/ops/families/network/pooling.h"

#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/steps/steps.h"

namespace fixpoint {
namespace {

/// From this opset on, onnx's inference too drops a window that starts in the end padding.
constexpr int onnxDropsLastWindowSince = 22;

std::vector<Window> poolingWindows(RuleContext& node)
{
    const auto kernel = spatialAttribute(node, "kernel_shape", node.listLength("kernel_shape"), 1);
    if (!kernel)
        node.stop({Fault::Subject::Signature, "kernel_shape needs a size for each spatial axis"});
    return windowsOf(node, *kernel);
}

/// Division as C does it, which both the runtime and onnx use on a window that overhangs.
Dim towardsZero(Dim dividend, Dim divisor)
{
    return dividend.range().high < 0 ? ceilDiv(dividend, divisor) : dividend / divisor;
}

/// Rounding up adds a partial window, unless that would start beyond the input.
Dim roundedUpPositions(const Window& window, Dim size)
{
    const Dim shortfall = min(window.padAfter + window.stride - window.reach(), 0);
    return ceilDiv(size + window.padBefore + shortfall, window.stride);
}

/// Pads the end as SAME asks; how the padding is split makes no difference to the size.
Window paddedToSame(Window window, Dim size, Dim reach)
{
    window.padAfter = (ceilDiv(size, window.stride) - 1) * window.stride + reach - size;
    return window;
}

Dim sizeByOnnx(RuleContext& node, Window window, Dim size)
{
    if (padsToSame(node))
        window.padAfter = max(paddedToSame(window, size, window.reach()).padAfter, 0);
    if (!node.flag("ceil_mode"))
        return towardsZero(window.slack(size), window.stride) + 1;
    if (node.opset() < onnxDropsLastWindowSince)
        return ceilDiv(window.slack(size), window.stride) + 1;
    return min(towardsZero(window.slack(size) + window.stride - 1, window.stride) + 1,
               ceilDiv(size + window.padBefore, window.stride));
}

Dim pooledSize(RuleContext& node, Window window, Dim size, std::string_view axisName)
{
    const Dim padding = max(window.padBefore, window.padAfter);
    if (proves(atLeast(padding, window.reach())))
        node.fail("{} is padded by {}, but that must be less than the kernel's size, which is {}",
                  axisName, padding, window.reach());
    // The runtime pads for the kernel without its dilation.
    if (padsToSame(node))
        window = paddedToSame(window, size, window.kernel);
    const Dim slack = window.slack(size);
    const bool roundsUp = node.flag("ceil_mode");
    Dim places = towardsZero(slack, window.stride) + 1;
    if (roundsUp)
        places =
            padsToSame(node) ? ceilDiv(slack, window.stride) + 1 : roundedUpPositions(window, size);

    // The runtime lets a window overhang, even so far that nothing is left. A formula holds only
    // from the first window on.
    if (proves(atLeast(places, 0)) && refutes(atLeast(slack, 0)))
        return places;
    // Division towards zero leaves one place to a window that overhangs by less than a stride.
    const bool mayOverhang =
        !roundsUp && window.stride != 1 && !proves(atLeast(slack, 0), Sizes::NonEmpty);
    if (mayOverhang)
        places = max(places, 1);
    if (mayOverhang || (roundsUp && !refutes(atLeast(places, 1))))
        window.padAfter = window.padAfter + window.stride - 1;
    return requireWindowFits(node, window, size, axisName) ? places : Dim::unknown();
}

void pool(RuleContext& node)
{
    const auto shape = pooledShape(node, 0);
    node.setShape(0, shape);
    node.setShape(1, shape);
}

void globalPool(RuleContext& node)
{
    node.setShape(0, globallyPooledShape(node, 0));
}

void maxUnpool(RuleContext& node)
{
    const std::vector<Window> windows = poolingWindows(node);
    Images images = imagesOf(node, 0, windows.size());
    std::vector<Expected> axes;
    for (const Dim size : images.shape())
        axes.push_back({size, "that of the pooled values"});
    requireShape(node, 1, axes);

    if (node.hasInput(2)) {
        requireShape(node, 2, {{std::ssize(axes), "the input's rank"}});
        Shape stated = node.integers(2).value_or(Shape{});
        stated.resize(axes.size());
        // Only the spatial axes are unpooled.
        for (std::size_t axis = 0; axis < 2; ++axis)
            stated[axis] = stated[axis].isKnown() ? stated[axis] : axes[axis].size;
        node.setShape(0, stated);
        return;
    }
    for (std::size_t axis = 0; axis < windows.size(); ++axis)
        images.spatial[axis] = windows[axis].sizeFor(images.spatial[axis]);
    node.setShape(0, images.shape());
}

void maxRoiPool(RuleContext& node)
{
    const Dim channels = node.dims<4>(0)[1];
    const Dim regions = requireShape(node, 1, {{}, {5}})[0];
    const auto pooled = spatialAttribute(node, "pooled_shape", 2, 1);
    if (!pooled)
        node.stop({Fault::Subject::Signature, "pooled_shape needs a height and a width"});
    node.setShape(0, Images{regions, channels, *pooled}.shape());
}

void roiAlign(RuleContext& node)
{
    const Dim channels = node.dims<4>(0)[1];
    const Dim boxes = requireShape(node, 1, {{}, {4}})[0];
    const Dim regions = requireShape(node, 2, {{boxes, "the number of regions"}})[0];
    node.intAttribute("sampling_ratio", {.min = 0});
    node.setShape(0, Shape{regions, channels, node.intAttribute("output_height", {.min = 1}),
                           node.intAttribute("output_width", {.min = 1})});
}

} // namespace

std::optional<Shape> pooledShape(RuleContext& node, std::size_t input, Channels order)
{
    const std::vector<Window> windows = poolingWindows(node);
    Images images = imagesOf(node, input, windows.size(), order);
    for (std::size_t axis = 0; axis < windows.size(); ++axis) {
        Dim& size = images.spatial[axis];
        const Dim real =
            pooledSize(node, windows[axis], size, spatialAxisName(node, input, axis, order));
        size = real.isNumber() ? node.disputed(real, sizeByOnnx(node, windows[axis], size)) : real;
    }
    return images.shape(order);
}

std::optional<Shape> globallyPooledShape(RuleContext& node, std::size_t input, Channels order)
{
    const auto& shape = node.shape(input, 3);
    if (!shape)
        return std::nullopt;
    Images images = imagesOf(node, input, shape->size() - 2, order);
    images.spatial.assign(images.spatial.size(), 1);
    return images.shape(order);
}

Family poolingFamily()
{
    constexpr std::string_view note =
        "Sizes are ONNX Runtime's. With ceil_mode, a last window that would start beyond the input "
        "is dropped in every opset, and SAME padding takes no account of dilations. A formula "
        "holds where the window has at least one place, which is stated as a requirement.";
    return {
        "Pooling",
        Purpose::Pooling,
        "",
        {
            counting(pools, {"MaxPool", pool, {.steps = steps::maxPool}, {autoPadChoice()}, note}),
            counting(pools,
                     {"AveragePool", pool, {.steps = steps::averagePool}, {autoPadChoice()}, note}),
            counting(pools, {"LpPool", pool, {.steps = steps::lpPool}, {autoPadChoice()}, note}),
            {"GlobalMaxPool", globalPool},
            {"GlobalAveragePool", globalPool},
            {"GlobalLpPool", globalPool},
            {"MaxUnpool", maxUnpool},
            {"MaxRoiPool", maxRoiPool},
            {"RoiAlign",
             roiAlign,
             {.steps = steps::roiAlign},
             {{"mode", {"avg", "max"}},
              {"coordinate_transformation_mode", {"half_pixel", "output_half_pixel"}}}},
        }};
}

} // namespace fixpoint
