#include "core/edit/changes.h"
#include "core/edit/declare.h"
#include "core/ir/attribute_text.h"
#include "core/ir/port_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {

struct Preprocess : TransformDefaults {
    static constexpr TransformInfo info{
        .name = "preprocess",
        .title = "Add Pre-processing",
        .purpose = "Lets the model take images as a camera gives them. It casts, transposes, swaps "
                   "the colours, subtracts the mean and divides by the deviation, in that order.",
        .example = "--input image --uint8 --channels-last --mean 127 --deviation 128"};

    ValueId input;
    bool takesBytes = false;
    bool takesChannelsLast = false;
    bool swapsColours = false;
    std::string mean;
    std::string deviation;

    std::vector<Parameter> parameters()
    {
        using enum Parameter::Need;
        return {{"input", "Image", &input, Required, Parameter::Among::Inputs},
                {"uint8", "It comes as uint8", &takesBytes, Optional},
                {"channels_last", "It comes with the channels last (NHWC)", &takesChannelsLast,
                 Optional},
                {"swap_colours", "Swap red and blue (BGR to RGB)", &swapsColours, Optional},
                {"mean", "Mean", &mean, Optional},
                {"deviation", "Deviation", &deviation, Optional}};
    }

    static std::string suggest(const Situation& /*now*/)
    {
        return "Give one number, or one for each of the model's channels.";
    }

    std::string describe(const Model& before) const
    {
        return "Pre-process " + inQuotes(before.values[input].name);
    }

    void apply(Draft& draft) const
    {
        const Type type = commonType(draft.types(), input);
        const Definition& source = draft.before().definition(input);
        const bool isFedByCaller = source.isInput() && !source.isInitializer() &&
                                   draft.model().values[input].graph == Model::mainGraph;
        if (!isFedByCaller || type.rank() != 4 || !isFloat(type.dtype))
            refuse("{} is no input of floats with four axes", inQuotes(draft.nameOf(input)));
        const Shape shape = type.shape.value_or(Shape{});
        const bool hasChannelsLast = channelAxisOf(shape) == 3;
        const std::int64_t axis = hasChannelsLast ? 3 : 1;
        const Dim channels = shape[static_cast<std::size_t>(axis)];

        constexpr GraphId main = Model::mainGraph;
        ValueId value = input;
        if (swapsColours && channels != 3)
            refuse("Colours can be swapped only among 3 channels, but {} has {}",
                   inQuotes(draft.nameOf(input)), channels);
        if (swapsColours)
            value = draft.addOperation(
                main, "Gather",
                {value, draft.addConstant(main, "colour_order",
                                          integerVector(std::array<std::int64_t, 3>{2, 1, 0}))},
                {Attribute::of("axis", axis)});
        for (const auto& [opType, name, text] :
             {std::tuple("Sub", "mean", mean), std::tuple("Div", "deviation", deviation)}) {
            const std::vector<double> numbers = orRefuse(parseReals(text));
            if (numbers.empty())
                continue;
            if (numbers.size() > 1 && channels != std::ssize(numbers))
                refuse("The {} has {}, but the image has {} channels", name,
                       counted(numbers.size(), "number"), channels);
            std::vector<std::int64_t> dims(static_cast<std::size_t>(4 - axis), 1);
            dims[0] = std::ssize(numbers);
            value = draft.addOperation(
                main, opType,
                {value, draft.addConstant(main, name, tensorOfReals(type.dtype, dims, numbers))});
        }
        if (std::ranges::contains(orRefuse(parseReals(deviation)), 0.0))
            refuse("The deviation must not be 0");
        const std::vector<Use> readers(std::from_range, draft.before().uses(input));
        for (const Use& use : readers)
            draft.rewire(use.node).inputs[use.input] = value;
        draft.settle();

        ConvertPort port{Side::Input, input, takesBytes ? DType::UInt8 : DType::Unknown};
        if (takesChannelsLast && !hasChannelsLast)
            port.perm = {0, 2, 3, 1};
        if (takesBytes || !port.perm.empty())
            change(draft, port);
        if (!readers.empty()) {
            const ValueId prepared = draft.model().nodes[readers[0].node].inputs[readers[0].input];
            draft.promise().ports.joints.push_back({draft.nameOf(prepared), draft.nameOf(input)});
        }
    }
};

FIXPOINT_TRANSFORM(Preprocess)

} // namespace fixpoint
