#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/opset/opset.h"

namespace fixpoint {

struct AddNms {
    static constexpr EditInfo info{
        .name = "add_nms",
        .title = "Add NonMaxSuppression",
        .purpose = "Adds the output 'selected', with a row of sample, class and box for each "
                   "detection that no better one overlaps. The old outputs stay.",
        .example = "--boxes boxes --scores scores --max-boxes 300",
        .sentence = "Add NonMaxSuppression"};

    ValueId boxes;
    ValueId scores;
    std::int64_t mostBoxes = 300;
    double overlap = 0.45;
    double leastScore = 0.25;
    bool hasCentres = false;

    Parameters parameters()
    {
        return {
            needs("boxes", &boxes, "The output with four numbers for each box")
                .labelled("Boxes", Parameter::Among::Outputs),
            needs("scores", &scores, "The output with a score for each box and class")
                .labelled("Scores", Parameter::Among::Outputs),
            takes("max_boxes", &mostBoxes, "The most boxes to keep of each class")
                .labelled("Boxes per class"),
            takes("iou", &overlap, "A box goes where a better one overlaps it by more, from 0 to 1")
                .labelled("Overlap (IoU)"),
            takes("score", &leastScore, "A box goes where its score is lower")
                .labelled("Least score"),
            takes("centres", &hasCentres, "A box is a centre and a size, not two corners")};
    }

    std::string suggest(const Situation& now)
    {
        for (const Declaration& output : *now.types.model().main().outputs) {
            const Shape shape = now.types.type(output.value).shape.value_or(Shape{});
            if (shape.size() != 3)
                continue;
            if (!boxes && shape[2] == 4)
                boxes = output.value;
            else if (!scores)
                scores = output.value;
        }
        return {};
    }

    void apply(Draft& draft) const
    {
        constexpr GraphId main = Model::mainGraph;
        constexpr int firstOpset = 11;
        if (defaultOpset(draft.model(), main) < firstOpset) {
            SetOpset{.version = firstOpset}.apply(draft);
            draft.settle();
            draft.note(fmt::format(
                "The model is converted to opset {}, which has NonMaxSuppression.", firstOpset));
        }
        const Type boxType = typeOf(draft, boxes);
        const Type scoreType = typeOf(draft, scores);
        const Shape boxShape = boxType.shape.value_or(Shape{});
        const Shape scoreShape = scoreType.shape.value_or(Shape{});
        const bool hasCornersLast = boxShape[2] == 4;
        const Dim count = boxShape[hasCornersLast ? 1 : 2];
        if ((!hasCornersLast && boxShape[1] != 4) ||
            (scoreShape[1] != count && scoreShape[2] != count))
            refuse("The boxes need an axis of 4 and the scores one for each box, but they are {} "
                   "and {}",
                   boxType, scoreType);
        if (mostBoxes < 1)
            refuse("At least 1 box must be kept, not {}", mostBoxes);
        if (std::isnan(leastScore) || !(overlap >= 0 && overlap <= 1))
            refuse("The overlap must be from 0 to 1 and the score a number, not {} and {}", overlap,
                   leastScore);

        const auto prepared = [&](ValueId value, DType dtype, bool isInOrder) {
            if (dtype != DType::Float32)
                value = draft.addOperation(
                    main, "Cast", {value},
                    {Attribute::of("to", static_cast<std::int64_t>(DType::Float32))});
            return isInOrder ? value
                             : draft.addOperation(
                                   main, "Transpose", {value},
                                   {Attribute::of("perm", std::vector<std::int64_t>{0, 2, 1})});
        };
        const ValueId selected = draft.addOperation(
            main, "NonMaxSuppression",
            {prepared(boxes, boxType.dtype, hasCornersLast),
             prepared(scores, scoreType.dtype, scoreShape[2] == count),
             draft.addConstant(main, "max_boxes", integerVector(std::array{mostBoxes})),
             draft.addConstant(main, "iou_threshold", threshold(overlap)),
             draft.addConstant(main, "score_threshold", threshold(leastScore))},
            {Attribute::of("center_point_box", std::int64_t{hasCentres ? 1 : 0})},
            draft.addValue(main, "selected"));
        draft.promise().ports.outputsMayChange = true;
        draft.addOutput({selected, Type::tensor(DType::Int64, Shape{Dim::unknown(), 3})});
    }

private:
    static Type typeOf(Draft& draft, ValueId value)
    {
        Type type = commonType(draft.types(), value);
        if (type.rank() != 3 || !isFloat(type.dtype) ||
            draft.model().values[value].graph != Model::mainGraph)
            refuse("{} must be floats with three axes in the main graph, but is {}",
                   inQuotes(draft.nameOf(value)), type);
        return type;
    }

    static Tensor threshold(double number)
    {
        return tensorOfReals(DType::Float32, {1}, std::array{number});
    }
};

FIXPOINT_EDIT(AddNms)

} // namespace fixpoint
