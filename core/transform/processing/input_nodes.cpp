#include "core/transform/processing/input_nodes.h"

#include "core/edit/declare.h"
#include "core/edit/graph_copy.h"
#include "core/edit/interface_edits.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

/// Sets the writer's `new_sides`.
void writeNewSides(NodeWriter& nodes, const Resizing& resizing)
{
    const ImageSizing& sizing = resizing.sizing;
    if (sizing.shorterSide == 0)
        return nodes.integers("new_sides", {sizing.size.height, sizing.size.width});
    nodes.integers("shorter_side", {sizing.shorterSide});
    nodes.integers("longer_side", {sizing.longerSide});
    nodes.name("new_sides", nodes.write(fmt::format(R"(sides = Shape <start = {}, end = {}> (image)
                                                       shorter = ReduceMin (sides)
                                                       times_shorter = Mul (sides, shorter_side)
                                                       by_shorter = Div (times_shorter, shorter))",
                                                    resizing.rowAxis, resizing.rowAxis + 2)));
    if (sizing.longerSide == 0)
        return;
    nodes.integers("least_side", {1});
    nodes.write(R"(longer = ReduceMax (sides)
                   times_longer = Mul (sides, longer_side)
                   by_longer = Div (times_longer, longer)
                   within_both = Min (by_shorter, by_longer)
                   new_sides = Max (within_both, least_side))");
}

/// One of Pillow's two passes. `side` is 0 for the height, and 1 for the width.
void writePass(NodeWriter& nodes, const Resizing& resizing, std::int64_t side)
{
    const char* mode = resizing.filter == ResizeFilter::Bicubic ? R"("cubic", cubic_coeff_a = -0.5)"
                                                                : R"("linear")";
    nodes.integers("side", {side});
    nodes.name("image", nodes.write(fmt::format(
                            R"(new_side = Gather (new_sides, side)
           resized = Resize <axes = [{}], antialias = 1, exclude_outside = 1, mode = {}>
               (image, , , new_side))",
                            resizing.rowAxis + side, mode)));
    if (resizing.holdsBytes)
        nodes.name("image", nodes.write(R"(clipped = Clip (image, black, white)
                                           raised = Add (clipped, half)
                                           levels = Floor (raised))"));
}

} // namespace

ValueId addResizing(Draft& draft, ValueId image, DType dtype, const Resizing& resizing)
{
    NodeWriter nodes(draft);
    nodes.name("image", image);
    nodes.real("black", 0, dtype);
    nodes.real("white", UINT8_MAX, dtype);
    nodes.real("half", 0.5, dtype);
    writeNewSides(nodes, resizing);
    writePass(nodes, resizing, 1);
    writePass(nodes, resizing, 0);
    if (resizing.sizing.fit != ImageFit::Crop)
        return nodes["image"];
    nodes.integers("crop", {resizing.sizing.size.height, resizing.sizing.size.width});
    return nodes.write(fmt::format("cropped = CenterCropPad <axes = [{}, {}]> (image, crop)",
                                   resizing.rowAxis, resizing.rowAxis + 1));
}

ValueId addLogMel(Draft& draft, ValueId input, const LogMel& features)
{
    constexpr GraphId main = Model::mainGraph;
    const Type type = declarableType(draft.types(), input);
    const Model part = logMelModel(features);
    const Declaration& result = part.main().outputs->front();
    const auto fits = [](Dim wanted, Dim given) { return !wanted.isNumber() || wanted == given; };
    if (type.rank() != 3 || !fits((*type.shape)[1], (*result.type.shape)[1]) ||
        !fits((*type.shape)[2], (*result.type.shape)[2]))
        refuse("{} is {}, but the log-mel features are {}", inQuotes(draft.nameOf(input)), type,
               result.type);
    GraphCopy copy(part, draft, "log_mel/");
    copy.map(part.main().inputs->front().value, input);
    copy.contents(main, main);
    SetType{input, Type::tensor(DType::Float32, Shape{type.shape->front(), Dim::named("samples")})}
        .apply(draft);
    const ValueId computed = copy.value(result.value, main);
    if (type.dtype == DType::Float32)
        return computed;
    return draft.addOperation(main, "Cast", {computed},
                              {Attribute::of("to", static_cast<std::int64_t>(type.dtype))});
}

} // namespace fixpoint
