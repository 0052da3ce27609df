#include "core/ops/families/network/network.h"
#include "core/ops/families/network/parameters.h"
#include "core/ops/families/network/sliding_window.h"
#include "core/ops/families/tensor/float_formulas.h"
#include "core/ops/steps/steps.h"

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

Dim scaledSize(RuleContext& node, Dim size, const Element& scale)
{
    if (scale.real) {
        const auto factor = static_cast<float>(*scale.real);
        if (!std::isfinite(factor) || factor <= 0)
            node.fail("a scale is {}, but must be a number above 0", factor);
        if (factor < 1 && node.opType() == "Upsample")
            node.fail("a scale is {}, but must be at least 1", factor);
        const auto number = size.number();
        if (!number) {
            const Element product = floats::withinFloat32(
                node,
                floats::product(Element::ofSize(size), Element::ofReal(factor), DType::Float32));
            return product.value / product.denominator;
        }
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

/// A size without a formula gets a name, to relate the later ones to.
void setResized(RuleContext& node, Resizing resizing, const Shape& sizes)
{
    for (const auto [axis, size] : std::views::zip(resizing.axes, sizes)) {
        Dim& resized = resizing.shape[axis];
        const bool needsName = resized.isKnown() && !size.isKnown() && !node.hasFailed();
        resized = needsName ? node.withoutFormula(0, axis) : size;
    }
    node.setShape(0, resizing.shape);
}

void resizeByScales(RuleContext& node, std::size_t input)
{
    const auto resizing = resizingOf(node, input);
    if (!resizing)
        return;
    const auto& scales = node.input(input).contents;
    Shape sizes(resizing->axes.size());
    for (std::size_t entry = 0; scales && scales->size() == sizes.size() && entry < sizes.size();
         ++entry)
        sizes[entry] = scaledSize(node, resizing->shape[resizing->axes[entry]], (*scales)[entry]);
    setResized(node, *resizing, sizes);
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
    const auto resizing = resizingOf(node, input);
    if (!resizing)
        return;
    const std::size_t count = resizing->axes.size();
    Shape sizes = node.integers(input).value_or(Shape{});
    if (sizes.size() != count)
        sizes = Shape(count);
    const std::string policy =
        node.opset() >= 18 ? node.stringAttribute("keep_aspect_ratio_policy") : "";
    // As a lower bound, a 0 leaves the scale to the other axes.
    const bool ignoresZeros =
        policy == "not_smaller" && std::ranges::any_of(sizes, [](Dim size) { return size != 0; });
    Shape from;
    for (const auto [axis, size] : std::views::zip(resizing->axes, sizes)) {
        from.push_back(resizing->shape[axis]);
        if (size == 0 && !ignoresZeros && proves(atLeast(from.back(), 1)))
            node.fail("{} is {}, and cannot be resized to 0", node.axisName(0, axis), from.back());
    }
    if (policy.starts_with("not_"))
        sizes = keepingAspectRatio(from, sizes, policy == "not_larger");
    setResized(node, *resizing, sizes);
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

Choice coordinateModes(int since, std::vector<std::string_view> further,
                       std::vector<std::string_view> tolerated)
{
    further.insert(further.begin(), {"half_pixel", "pytorch_half_pixel", "align_corners",
                                     "asymmetric", "tf_crop_and_resize"});
    return {"coordinate_transformation_mode", std::move(further), since, std::move(tolerated)};
}

} // namespace

Family resizeFamily()
{
    const Choice linearModes{"mode", {"nearest", "linear"}, 7, {"cubic"}};
    return {
        "Resizing and sampling",
        Purpose::Layer,
        "",
        {
            {"Resize",
             resize,
             {.kinds = liftsParameters, .steps = steps::resize, .work = interpolates},
             {linearModes,
              {"mode", {"nearest", "linear", "cubic"}, 11},
              coordinateModes(11, {"tf_half_pixel_for_nn"}, {"half_pixel_symmetric"}),
              coordinateModes(13, {}, {"tf_half_pixel_for_nn", "half_pixel_symmetric"}),
              coordinateModes(19, {"half_pixel_symmetric"}, {"tf_half_pixel_for_nn"}),
              {"nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}, 11},
              {"keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"}, 18}},
             "As in ONNX Runtime, a size is multiplied by its scale in float32, and roi does "
             "not change it. Where no formula rounds the same way, the new size gets a name of its "
             "own."},
            {"Upsample",
             upsample,
             {.steps = steps::upsample, .work = interpolates},
             {{"mode", {"nearest", "bilinear"}, 1, {"linear"}}, linearModes}},
            {"GridSample",
             gridSample,
             {.steps = steps::gridSample, .work = interpolates},
             {{"mode", {"bilinear", "nearest", "bicubic"}},
              {"mode", {"linear", "nearest", "cubic"}, 20},
              {"padding_mode", {"zeros", "border", "reflection"}}}},
            {"AffineGrid", affineGrid},
            {"ImageDecoder",
             imageDecoder,
             {},
             {{"pixel_format", {"RGB", "BGR", "Grayscale"}}},
             "The height and width depend on the data."},
        }};
}

} // namespace fixpoint
