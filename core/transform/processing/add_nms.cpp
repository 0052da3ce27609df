#include "core/edit/declare.h"
#include "core/samples/inner_steps.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/processing/detection_nodes.h"

namespace fixpoint {

struct AddNms {
    static constexpr EditInfo info{
        .name = "add_nms",
        .title = "Add NonMaxSuppression",
        .purpose = "Adds the output 'selected', with a row of sample, class and box for each "
                   "detection that no better one overlaps. With a count, a background or one "
                   "output for both boxes and scores, it also adds 'detected_boxes' as corners, "
                   "'detected_scores' and 'detected_classes', of a fixed count and the best first. "
                   "Spare places have the class -1. The old outputs stay.",
        .example = "--boxes output0 --scores output0 --count 100",
        .sentence = "Add NonMaxSuppression"};

    ValueId boxes;
    ValueId scores;
    std::int64_t mostBoxes = 300;
    double overlap = 0.45;
    double leastScore = 0.25;
    bool hasCentres = false;
    std::int64_t background = -1;
    std::int64_t count = 0;
    std::string activation = "none";

    Parameters parameters()
    {
        return {
            needs("boxes", &boxes, "The output with four numbers for each box")
                .labelled("Boxes", Parameter::Among::Outputs),
            needs("scores", &scores,
                  "The output with a score for each box and class. YOLO's is the same one")
                .labelled("Scores", Parameter::Among::Outputs),
            takes("max_boxes", &mostBoxes, "The most boxes to keep of each class")
                .labelled("Boxes per class"),
            takes("iou", &overlap, "A box goes where a better one overlaps it by more, from 0 to 1")
                .labelled("Overlap (IoU)"),
            takes("score", &leastScore, "A box goes where its score is lower")
                .labelled("Least score"),
            takes("centres", &hasCentres, "A box is a centre and a size, not two corners"),
            takes("background", &background, "The class for no object; -1 for none")
                .labelled("Background class"),
            takes("count", &count, "The fixed count of detections; 0 takes that for each class")
                .labelled("Detections"),
            takes("activation", &activation,
                  "What makes scores of logits: none, sigmoid or softmax")
                .labelled("Activation")
                .choosing({"none", "sigmoid", "softmax"})};
    }

    std::string suggest(const Situation& now)
    {
        const ModelIndex& index = now.types.index();
        std::vector<ValueId> outputs;
        for (const Declaration& output : *index.model().main().outputs)
            outputs.push_back(output.value);
        const std::optional<DetectorLayout> layout =
            attempt([&] { return layoutOf(now.types, outputs); }).value_or(std::nullopt);
        if (!layout)
            return {};
        boxes = index.findValue(layout->boxes);
        scores = index.findValue(layout->scores);
        hasCentres = layout->form != BoxForm::Corners;
        const NodeId last = index.definition(scores).producer;
        const bool addUpToOne = last && index.model().nodes[last].is("Softmax");
        background = layout->background.value_or(addUpToOne ? 0 : -1);
        if (layout->hasLogits)
            activation = layout->background ? "softmax" : "sigmoid";
        return {};
    }

    void apply(Draft& draft) const
    {
        checkNumbers();
        if (activation == "softmax")
            raiseOpsetTo(draft, 13, "a Softmax along one axis");
        raiseOpsetTo(draft, 11, "NonMaxSuppression");
        const Type boxType = floatsWithThreeAxes(draft, boxes);
        const Type scoreType = floatsWithThreeAxes(draft, scores);
        const DetectorLayout layout =
            boxes == scores ? joinedLayout(draft, boxType) : pairedLayout(boxType, scoreType);
        const bool areCentres = layout.form != BoxForm::Corners;

        NodeWriter nodes(draft);
        nodes.name(boxes == scores ? "joined" : "boxes", inFloat32(draft, boxes, boxType.dtype));
        if (boxes == scores)
            splitJoinedOutput(nodes, layout);
        else
            nodes.name("scores", inFloat32(draft, scores, scoreType.dtype));
        if (layout.areBoxesInColumns)
            nodes.name("boxes", nodes.write("by_box = Transpose <perm = [0, 2, 1]> (boxes)"));
        if (!layout.areScoresInColumns)
            nodes.name("scores", nodes.write("by_class = Transpose <perm = [0, 2, 1]> (scores)"));
        if (layout.form == BoxForm::Grid)
            decodeGrid(nodes, cellsFor(draft.types(), boxType, layout));
        if (activation != "none")
            nodes.name("scores",
                       nodes.write(activation == "softmax" ? "shares = Softmax <axis = 1> (scores)"
                                                           : "shares = Sigmoid (scores)"));
        if (background >= 0)
            hideClass(nodes, background, classesIn(scoreType, layout));

        nodes.integers("max_boxes", {mostBoxes});
        nodes.constant("iou_threshold", tensorOfReals(DType::Float32, {1}, std::array{overlap}));
        nodes.constant("score_threshold",
                       tensorOfReals(DType::Float32, {1}, std::array{leastScore}));
        const ValueId selected = nodes.write(
            fmt::format("selected = NonMaxSuppression <center_point_box = {:d}> (boxes, scores, "
                        "max_boxes, iou_threshold, score_threshold)",
                        areCentres));
        draft.promise().ports.outputsMayChange = true;
        draft.addOutput({selected, Type::tensor(DType::Int64, Shape{Dim::unknown(), 3})});
        if (count == 0 && background < 0 && boxes != scores)
            return;
        const std::int64_t places = count > 0 ? count : mostBoxes;
        const Dim batch = asDimParam(boxType.shape->front());
        gatherDetections(nodes, places, areCentres);
        using enum DType;
        draft.addOutput({nodes["detected_boxes"], Type::tensor(Float32, Shape{batch, places, 4})});
        draft.addOutput({nodes["detected_scores"], Type::tensor(Float32, Shape{batch, places})});
        draft.addOutput({nodes["detected_classes"], Type::tensor(Int64, Shape{batch, places})});
    }

private:
    void checkNumbers() const
    {
        if (mostBoxes < 1 || count < 0)
            refuse("At least 1 box must be kept, not {}", count < 0 ? count : mostBoxes);
        if (std::isnan(leastScore) || !(overlap >= 0 && overlap <= 1))
            refuse("The overlap must be from 0 to 1 and the score a number, not {} and {}", overlap,
                   leastScore);
        if (activation != "none" && activation != "sigmoid" && activation != "softmax")
            refuse("The activation must be none, sigmoid or softmax, not {}", inQuotes(activation));
    }

    /// What the model sees, where that is fixed.
    static Extent imageOf(const TypedGraph& types)
    {
        if (const std::optional<ImageSizing> sizing = innerStepsOf(types.model()).sizing)
            return sizing->size;
        for (const Declaration& input : *types.model().main().inputs) {
            const auto [height, width] = imageSidesOf(types.type(input.value));
            if (height && width && !types.index().initializerOf(input.value))
                return {*height, *width};
        }
        return {};
    }

    static std::optional<DetectorLayout> layoutOf(const TypedGraph& types,
                                                  std::span<const ValueId> values)
    {
        std::vector<OutputPort> ports;
        for (const ValueId value : values)
            ports.push_back(
                {types.model().values[value].name, types.type(value).shape.value_or(Shape{})});
        return detectorLayoutOf(ports, imageOf(types), orRefuse(setupOf(types.model())));
    }

    DetectorLayout joinedLayout(Draft& draft, const Type& type) const
    {
        const std::optional<DetectorLayout> layout = layoutOf(draft.types(), {&boxes, 1});
        if (!layout)
            refuse("One output for both needs an axis with four numbers and then the scores, but "
                   "it is {}",
                   type);
        draft.note(fmt::format("Each box is taken for {}{}, and then a score for each class.",
                               std::array{"two corners", "a centre and a size",
                                          "an offset and a logarithmic size on YOLOX's grid"}
                                   .at(static_cast<std::size_t>(layout->form)),
                               layout->hasObjectness ? ", an objectness" : ""));
        return *layout;
    }

    DetectorLayout pairedLayout(const Type& boxType, const Type& scoreType) const
    {
        const Shape& boxShape = *boxType.shape;
        const Shape& scoreShape = *scoreType.shape;
        const bool areInColumns = boxShape[2] != 4;
        const Dim boxCount = boxShape[areInColumns ? 2 : 1];
        if ((areInColumns && boxShape[1] != 4) ||
            (scoreShape[1] != boxCount && scoreShape[2] != boxCount))
            refuse("The boxes need an axis of 4 and the scores one for each box, but they are {} "
                   "and {}",
                   boxType, scoreType);
        return {.areBoxesInColumns = areInColumns,
                .areScoresInColumns = scoreShape[2] == boxCount,
                .form = hasCentres ? BoxForm::Centres : BoxForm::Corners};
    }

    static std::vector<GridCell> cellsFor(const TypedGraph& types, const Type& boxType,
                                          const DetectorLayout& layout)
    {
        std::vector<GridCell> cells = gridCellsOf(imageOf(types));
        if ((*boxType.shape)[layout.areBoxesInColumns ? 2 : 1] != std::ssize(cells))
            refuse("Boxes on a grid need an image of a fixed size, with a cell for each box");
        return cells;
    }

    std::int64_t classesIn(const Type& scoreType, const DetectorLayout& layout) const
    {
        const std::int64_t others = boxes == scores ? 4 + (layout.hasObjectness ? 1 : 0) : 0;
        const Dim classes = (*scoreType.shape)[layout.areScoresInColumns ? 1 : 2] - others;
        if (classes.number() <= background)
            refuse("The background is class {}, but the count of classes is {}", background,
                   classes);
        return *classes.number();
    }
};

FIXPOINT_EDIT(AddNms)

} // namespace fixpoint
