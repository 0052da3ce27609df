#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/families/network/sliding_window.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

/// Rounds down; unknown for what no size can be.
Dim sizeFrom(double real)
{
    return real >= 0 && real < 0x1p62 ? Dim(static_cast<std::int64_t>(real)) : Dim::unknown();
}

/// floor(size * scale) in float32, as a formula; unknown where no short one gives that.
Dim scaledFormula(Dim size, float scale)
{
    // With larger terms, float32 would part from the fraction at sizes that images do have.
    constexpr std::int64_t greatestNumerator = 256;
    constexpr std::int64_t greatestDenominator = 4096;
    if (scale == std::floor(scale))
        return size * sizeFrom(scale);
    for (std::int64_t denominator = 2; denominator <= greatestDenominator; ++denominator) {
        const double stretched = double{scale} * static_cast<double>(denominator);
        const double numerator = std::round(stretched);
        if (numerator > greatestNumerator)
            break;
        // A scale just below its fraction must still round up to each whole product.
        if (stretched >= numerator * (1 - 0x1p-25) && stretched <= numerator * (1 + 0x1p-24))
            return size * sizeFrom(numerator) / denominator;
    }
    return Dim::unknown();
}

Dim scaledSize(RuleContext& node, Dim size, const Element& scale)
{
    if (scale.real) {
        const auto factor = static_cast<float>(*scale.real);
        if (!std::isfinite(factor) || factor <= 0)
            node.fail("a scale is {}, but must be a number above 0", factor);
        if (factor < 1 && node.opType() == "Upsample")
            node.fail("a scale is {}, but must be at least 1", factor);
        const auto number = size.number();
        if (!number)
            return scaledFormula(size, factor);
        return node.disputed(sizeFrom(factor * static_cast<float>(*number)),
                             sizeFrom(double{factor} * static_cast<double>(*number)));
    }
    // A rounded scale can fall just short of a whole product, and so lose one.
    const Dim stretched = size * scale.value;
    if (scale.rounded && !refutes(divisible(stretched, scale.denominator), Sizes::NonEmpty))
        return Dim::unknown();
    return stretched / scale.denominator;
}

/// The axes that scales or sizes are given for, and the input's shape.
struct Resizing {
    Shape shape;
    std::vector<std::size_t> axes;
};

/// Requires input `parameter` to have a value for each axis. Nothing where the rank is unknown.
std::optional<Resizing> resizingOf(RuleContext& node, std::size_t parameter)
{
    const auto listed = node.intsAttribute("axes").value_or(std::vector<std::int64_t>{});
    std::optional<Shape> shape = node.shape(0, 1);
    node.shape(parameter, 0, 1);
    const Dim length = node.input(parameter).elementCount();
    if (!shape && listed.empty() && length.isNumber() && proves(atLeast(maxRank, length)))
        shape.emplace(static_cast<std::size_t>(*length.number()));
    if (!shape)
        return std::nullopt;
    std::vector<std::size_t> axes = node.axes(listed, shape->size());
    if (listed.empty())
        axes.append_range(std::views::iota(0UZ, shape->size()));
    node.require(equal(length, std::ssize(axes)), "the length of " + node.inputName(parameter),
                 listed.empty() ? "the input's rank" : "the number of axes");
    return Resizing{*shape, axes};
}

void applyScales(RuleContext& node, Resizing resizing, const Contents& scales)
{
    for (std::size_t entry = 0; entry < resizing.axes.size(); ++entry) {
        Dim& size = resizing.shape[resizing.axes[entry]];
        size = scales.size() == resizing.axes.size() ? scaledSize(node, size, scales[entry])
                                                     : Dim::unknown();
    }
    node.setShape(0, resizing.shape);
}

void resizeByScales(RuleContext& node, std::size_t input)
{
    if (const auto resizing = resizingOf(node, input))
        applyScales(node, *resizing, node.input(input).contents.value_or(Contents{}));
}

/// One float32 scale for all axes: the greatest that stays within the sizes, or the least that
/// covers them. No formula rounds as that does.
Shape keepingAspectRatio(const Shape& from, const Shape& sizes, bool staysWithin)
{
    if (from.size() == 1)
        return sizes;
    const auto before = numbersOf(from);
    const auto wanted = numbersOf(sizes);
    Shape result(from.size());
    if (!before || !wanted || std::ranges::contains(*before, 0))
        return result;
    std::vector<float> scales(from.size());
    std::ranges::transform(*wanted, *before, scales.begin(), [](auto size, auto original) {
        return static_cast<float>(size) / static_cast<float>(original);
    });
    const float scale = staysWithin ? std::ranges::min(scales) : std::ranges::max(scales);
    std::ranges::transform(*before, result.begin(), [&](std::int64_t size) {
        return sizeFrom(std::round(scale * static_cast<float>(size)));
    });
    return result;
}

void resizeToSizes(RuleContext& node, std::size_t input)
{
    auto resizing = resizingOf(node, input);
    if (!resizing)
        return;
    const std::size_t count = resizing->axes.size();
    Shape sizes = node.integers(input).value_or(Shape{});
    if (sizes.size() != count)
        sizes = Shape(count);
    Shape from;
    for (const auto [axis, size] : std::views::zip(resizing->axes, sizes)) {
        from.push_back(resizing->shape[axis]);
        if (size == 0 && proves(atLeast(from.back(), 1)))
            node.fail("{} is {}, and cannot be resized to 0", node.axisName(0, axis), from.back());
    }
    const std::string policy =
        node.opset() >= 18 ? node.stringAttribute("keep_aspect_ratio_policy") : "";
    if (policy.starts_with("not_"))
        sizes = keepingAspectRatio(from, sizes, policy == "not_larger");
    for (const auto [axis, size] : std::views::zip(resizing->axes, sizes))
        resizing->shape[axis] = size;
    node.setShape(0, resizing->shape);
}

void resize(RuleContext& node)
{
    if (node.opset() < 11) {
        resizeByScales(node, 1);
        return;
    }
    // An empty tensor stands for an input that is left out.
    constexpr std::size_t scales = 2;
    constexpr std::size_t sizes = 3;
    const auto lengthOf = [&](std::size_t input) {
        return node.hasInput(input) ? node.input(input).elementCount() : Dim(0);
    };
    const bool hasScales = proves(atLeast(lengthOf(scales), 1));
    const bool hasSizes = proves(atLeast(lengthOf(sizes), 1));
    if (hasScales && hasSizes)
        node.fail("it has both scales and sizes, but one of them must be left out or empty");
    if (lengthOf(scales) == 0 && lengthOf(sizes) == 0)
        node.fail("it needs either scales or sizes");

    if (hasSizes || lengthOf(scales) == 0)
        resizeToSizes(node, sizes);
    else if (hasScales || lengthOf(sizes) == 0)
        resizeByScales(node, scales);
    else
        node.setShape(0, node.input(0).rank().transform([](auto rank) { return Shape(rank); }));
}

void upsample(RuleContext& node)
{
    if (node.opset() >= 9) {
        resizeByScales(node, 1);
        return;
    }
    std::vector<float> factors;
    if (node.opset() < 7)
        factors = {1, 1, node.floatAttribute("height_scale"), node.floatAttribute("width_scale")};
    else if (const auto* listed = node.attribute("scales")->get<std::vector<float>>())
        factors = *listed;
    Shape shape = node.dims(0, factors.size());
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] = scaledSize(node, shape[axis], Element::ofReal(factors[axis]));
    node.setShape(0, shape);
}

void gridSample(RuleContext& node)
{
    const std::size_t leastRank = node.opset() >= 20 ? 3 : 4;
    const auto& data = node.shape(0, leastRank);
    const auto& known = data ? data : node.shape(1, leastRank);
    if (!known)
        return;
    const std::size_t rank = known->size() - 2;
    const Images images = imagesOf(node, 0, rank);
    const auto [batch, coordinates, sizes] = imagesOf(node, 1, rank, Channels::Last);
    node.require(equal(coordinates, std::ssize(sizes)), node.axisName(1, rank + 1),
                 "the number of spatial axes");
    node.setShape(0, Images{node.unify(batch, images.batch, node.axisName(1, 0), "the batch size"),
                            images.channels, sizes}
                         .shape());
}

void affineGrid(RuleContext& node)
{
    const auto [matrices, rows, columns] = node.dims<3>(0);
    const Dim length = node.dims<1>(1)[0];
    const auto rank = length.isNumber() ? (length - 2).number() : rows.number();
    if (!rank)
        return;
    if (*rank != 2 && *rank != 3)
        node.fail("the grid would have {} spatial axes, but must have 2 or 3", *rank);
    const Shape size = node.integers(1).value_or(Shape(static_cast<std::size_t>(*rank + 2)));
    const Dim batch = requireShape(node, 0,
                                   {{size[0], "the batch size in size"},
                                    {*rank, "the number of spatial axes"},
                                    {*rank + 1, "the number of spatial axes plus 1"}})[0];
    node.setShape(0,
                  Images{batch, *rank, Shape(size.begin() + 2, size.end())}.shape(Channels::Last));
}

void imageDecoder(RuleContext& node)
{
    node.shape(0, 1, 1);
    const Dim channels = node.stringAttribute("pixel_format") == "Grayscale" ? 1 : 3;
    node.setShape(0, Shape{node.dataDependent(0, 0), node.dataDependent(0, 1), channels});
}

} // namespace

Family resizeFamily()
{
    return {"Resizing and sampling",
            Purpose::Layer,
            "",
            {
                {"Resize",
                 resize,
                 {{"mode", {"nearest", "linear", "cubic"}},
                  {"coordinate_transformation_mode",
                   {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                    "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"}},
                  {"nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}},
                  {"keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}}},
                 "As in ONNX Runtime, a size is multiplied by its scale in float32, and roi does "
                 "not change it. A named size stays unknown where no formula rounds the same way."},
                {"Upsample", upsample, {{"mode", {"nearest", "linear", "bilinear"}}}},
                {"GridSample",
                 gridSample,
                 {{"mode", {"linear", "nearest", "cubic", "bilinear", "bicubic"}},
                  {"padding_mode", {"zeros", "border", "reflection"}}}},
                {"AffineGrid", affineGrid},
                {"ImageDecoder",
                 imageDecoder,
                 {{"pixel_format", {"RGB", "BGR", "Grayscale"}}},
                 "The height and width depend on the data."},
            }};
}

} // namespace fixpoint
