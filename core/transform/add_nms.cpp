#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/opset/opset.h"

namespace fixpoint {

struct AddNms : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "add_nms",
        .title = "Add NonMaxSuppression",
        .purpose = "Adds the output 'selected', with a row of sample, class and box for each "
                   "detection that no better one overlaps. The old outputs stay.",
        .example = "--boxes boxes --scores scores --max-boxes 300"};

    ValueId boxes;
    ValueId scores;
    std::int64_t mostBoxes = 300;
    std::string overlap = "0.45";
    std::string leastScore = "0.25";
    bool hasCentres = false;

    std::vector<Parameter> parameters()
    {
        using enum Parameter::Need;
        return {
            {"boxes", "Boxes", &boxes, Required, Parameter::Among::Outputs},
            {"scores", "Scores", &scores, Required, Parameter::Among::Outputs},
            {"max_boxes", "Boxes per class", &mostBoxes, Optional},
            {"iou", "Overlap (IoU)", &overlap, Optional},
            {"score", "Least score", &leastScore, Optional},
            {"centres", "A box is a centre and a size, not two corners", &hasCentres, Optional}};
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

    static std::string describe(const Model& /*before*/) { return "Add NonMaxSuppression"; }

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
             draft.addConstant(main, "iou_threshold", threshold(overlap, "overlap", 0, 1)),
             draft.addConstant(main, "score_threshold",
                               threshold(leastScore, "score", -HUGE_VAL, HUGE_VAL))},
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

    static Tensor threshold(std::string_view text, std::string_view name, double least,
                            double greatest)
    {
        const std::vector<double> numbers = orRefuse(parseReals(text));
        if (numbers.size() != 1 || !(numbers[0] >= least && numbers[0] <= greatest))
            refuse("The {} must be one number{}, not {}", name, greatest == 1 ? " from 0 to 1" : "",
                   inQuotes(text));
        return tensorOfReals(DType::Float32, {1}, numbers);
    }
};

FIXPOINT_TRANSFORM(AddNms)

} // namespace fixpoint
