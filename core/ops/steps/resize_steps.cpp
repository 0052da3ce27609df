#include "core/ops/steps/opset_step.h"
#include "core/ops/steps/steps.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <algorithm>
#include <cmath>

namespace fixpoint::steps {
namespace {

constexpr const char* coordinates = "coordinate_transformation_mode";

// The inputs of Resize from opset 11 on.
constexpr std::size_t roiInput = 1;
constexpr std::size_t scalesInput = 2;
constexpr std::size_t sizesInput = 3;

using Scales = std::vector<double>;

bool neverShrinks(const Scales& scales)
{
    return std::ranges::all_of(scales, [](double scale) { return scale >= 1; });
}

bool neverGrows(const Scales& scales)
{
    return std::ranges::all_of(scales, [](double scale) { return scale <= 1; });
}

ValueId floatList(OpsetStep& node, const std::vector<double>& reals)
{
    return node.constant(tensorOfReals(DType::Float32, {std::ssize(reals)}, reals));
}

/// An empty tensor stands for an input that is left out.
bool isGiven(const OpsetStep& node, std::size_t input)
{
    return node.input(input) && node.inputType(input).elementCount() != 0;
}

void becomeResize11(OpsetStep& node, const char* rounding)
{
    node.setInputs({node.input(0), floatList(node, {}), node.input(1)});
    node.set(coordinates, "asymmetric");
    if (node.text("mode") == "nearest")
        node.set("nearest_mode", rounding);
    node.become("Resize", 11);
}

/// In opset 10, the nearest element is the one before along an axis that grows, and the one after
/// along an axis that shrinks.
void raiseResize10(OpsetStep& node)
{
    const auto scales = node.knownReals(1);
    if (node.text("mode") != "nearest" || (scales && neverShrinks(*scales))) {
        becomeResize11(node, "floor");
    } else if (scales && neverGrows(*scales)) {
        becomeResize11(node, "ceil");
    } else {
        const auto resized = [&](ValueId x, const char* bound, const char* rounding) {
            const ValueId part = node.add(bound, {node.input(1), node.scalar(1, DType::Float32)});
            return node.add("Resize", {x, {}, part},
                            {{coordinates, "asymmetric"}, {"nearest_mode", rounding}});
        };
        node.replaceBy({resized(resized(node.input(0), "Min", "ceil"), "Max", "floor")});
    }
}

/// The scales that give the wanted sizes, where the runtime's rounding lets them.
Scales scalesForSizes(const OpsetStep& node)
{
    const Shape& from = node.shape(node.input(0));
    const Shape& to = node.shape(node.output(0));
    Scales scales;
    for (std::size_t axis = 0; axis < std::min(from.size(), to.size()); ++axis) {
        if (from[axis].isKnown() && from[axis] == to[axis]) {
            scales.push_back(1);
            continue;
        }
        const auto size = static_cast<float>(from[axis].number().value_or(0));
        const auto wanted = static_cast<float>(to[axis].number().value_or(0));
        if (size == 0 || wanted == 0 || std::floor(wanted / size * size) != wanted)
            refuse("it takes only scales before opset 11, and no fixed ones give its sizes");
        scales.push_back(wanted / size);
    }
    return scales;
}

bool samplesAsInOpset10(const OpsetStep& node, const std::optional<Scales>& scales)
{
    const std::string mapping = node.text(coordinates);
    const std::string rounding = node.text("nearest_mode");
    if (node.text("mode") != "nearest")
        return node.text("mode") == "linear" && mapping == "asymmetric";
    if (!scales)
        return false;
    if (mapping == "asymmetric")
        return (rounding == "floor" && neverShrinks(*scales)) ||
               (rounding == "ceil" && neverGrows(*scales));
    // By a whole factor, these repeat each element too.
    const bool takesCentres = mapping == "tf_half_pixel_for_nn"
                                  ? rounding == "floor"
                                  : (mapping == "half_pixel" || mapping == "pytorch_half_pixel") &&
                                        rounding.starts_with("round");
    return takesCentres &&
           std::ranges::all_of(*scales, [](double scale) { return scale == std::floor(scale); });
}

void lowerResize11(OpsetStep& node)
{
    if (isGiven(node, sizesInput))
        node.setInput(scalesInput, floatList(node, scalesForSizes(node)));
    if (!samplesAsInOpset10(node, node.knownReals(scalesInput)))
        refuse(
            "before opset 11 it can only sample asymmetrically, in the modes nearest and linear");
    for (const char* name :
         {coordinates, "nearest_mode", "cubic_coeff_a", "exclude_outside", "extrapolation_value"})
        node.remove(name);
    node.setInputs({node.input(0), node.input(scalesInput)});
    node.become("Resize", 10);
}

/// Gives the roi, scales and sizes entries for the axes that `axes` leaves out.
void resizeAllAxes(OpsetStep& node)
{
    const OpsetStep::Integers axes = node.integers("axes");
    const std::int64_t rank = node.rank(0);
    const auto complete = [&](std::size_t input, ValueId others, std::int64_t rows) {
        OpsetStep::Integers picks = integersFrom(0, rows * rank);
        std::int64_t next = rows * rank;
        for (std::int64_t row = 0; row < rows; ++row) {
            for (const std::int64_t axis : axes)
                picks[static_cast<std::size_t>(row * rank) + axisFromFront(axis, rank)] = next++;
        }
        const ValueId both = node.add("Concat", {others, node.input(input)}, {{"axis", 0}});
        node.setInput(input, node.add("Gather", {both, node.list(picks)}));
    };
    const Scales ones(static_cast<std::size_t>(rank), 1);
    if (isGiven(node, roiInput)) {
        std::vector<double> whole(ones.size(), 0);
        whole.append_range(ones);
        complete(roiInput, node.cast(floatList(node, whole), node.elementType(roiInput)), 2);
    }
    if (isGiven(node, scalesInput))
        complete(scalesInput, floatList(node, ones), 1);
    if (isGiven(node, sizesInput))
        complete(sizesInput, node.add("Shape", {node.input(0)}), 1);
    node.remove("axes");
}

void raiseResize12(OpsetStep& node)
{
    for (const std::size_t input : {roiInput, scalesInput}) {
        if (!isGiven(node, input))
            node.setInput(input, {});
    }
    // Half a pixel further and rounded down is the same as rounded to the nearest.
    if (node.text(coordinates) == "tf_half_pixel_for_nn" && node.text("mode") == "nearest" &&
        node.text("nearest_mode") == "floor") {
        node.set(coordinates, "half_pixel");
        node.set("nearest_mode", "round_prefer_ceil");
    }
}

} // namespace

void resize(OpsetStep& node)
{
    if (node.reaches(11))
        raiseResize10(node);
    if (node.reaches(13))
        raiseResize12(node);
    if (node.leaves(18)) {
        if (node.has("axes"))
            resizeAllAxes(node);
        if (!isGiven(node, sizesInput))
            node.remove("keep_aspect_ratio_policy");
    }
    if (node.leaves(13)) {
        for (const std::size_t input : {roiInput, scalesInput}) {
            if (!node.input(input))
                node.setInput(input, floatList(node, {}));
        }
    }
    if (node.leaves(11))
        lowerResize11(node);
    if (node.leaves(10)) {
        const auto scales = node.knownReals(1);
        if (!scales || !neverShrinks(*scales))
            refuse("before opset 10 it needs constant scales of at least 1");
        node.become("Upsample", 9);
    }
}

void upsample(OpsetStep& node)
{
    if (node.reaches(7) && node.has("height_scale")) {
        node.set("scales",
                 std::vector<float>{1, 1, node.real("height_scale"), node.real("width_scale")});
        node.remove("height_scale");
        node.remove("width_scale");
    }
    if (node.text("mode") == "bilinear")
        node.set("mode", "linear");
    if (node.opset() >= 9 && node.target() == 10)
        node.become("Resize", 10);
    else if (node.opset() >= 9 && node.target() > 10)
        becomeResize11(node, "floor");
}

void gridSample(OpsetStep& node)
{
    if (node.reaches(20) && node.text("mode").starts_with("bi"))
        node.set("mode", node.text("mode").substr(2));
    if (node.leaves(20)) {
        if (node.inputType(0).rank().value_or(4) != 4)
            refuse("it takes only images of rank 4 before opset 20");
        if (node.text("mode") != "nearest")
            node.set("mode", "bi" + node.text("mode"));
    }
}

} // namespace fixpoint::steps
