#include "core/edit/declare.h"
#include "core/edit/draft.h"
#include "core/edit/interface_edits.h"
#include "core/ir/port_roles.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {

struct Preprocess {
    static constexpr EditInfo info{
        .name = "preprocess",
        .title = "Add Pre-processing",
        .purpose = "Lets the model take images as a camera gives them. It casts, transposes, swaps "
                   "the colours, subtracts the mean and divides by the deviation, in that order.",
        .example = "--input image --uint8 --channels-last --mean 127 --deviation 128",
        .sentence = "Pre-process {input}"};

    ValueId input;
    bool takesBytes = false;
    bool takesChannelsLast = false;
    bool swapsColours = false;
    std::vector<double> mean;
    std::vector<double> deviation;

    Parameters parameters()
    {
        return {
            needs("input", &input, "The input that takes the image")
                .labelled("Image", Parameter::Among::Inputs),
            takes("uint8", &takesBytes, "It comes as uint8"),
            takes("channels_last", &takesChannelsLast, "It comes with the channels last (NHWC)"),
            takes("swap_colours", &swapsColours, "Swap red and blue (BGR to RGB)"),
            takes("mean", &mean, "What to subtract: one number, or one for each channel")
                .labelled("Mean"),
            takes("deviation", &deviation, "What to divide by then, likewise")
                .labelled("Deviation")};
    }

    static std::string suggest(const Situation& /*now*/)
    {
        return "Give one number, or one for each of the model's channels. For uint8, they may be "
               "meant for pixels from 0 to 1 or from 0 to 255.";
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
        const bool hasChannelsLast = !feedsConvolution(draft.before()) && channelAxisOf(shape) == 3;
        const std::int64_t axis = hasChannelsLast ? 3 : 1;
        const Normalization normalization = normalizationFor(draft);
        fitChannels(draft, shape[static_cast<std::size_t>(axis)], static_cast<std::size_t>(axis),
                    normalization);

        constexpr GraphId main = Model::mainGraph;
        ValueId value = input;
        if (swapsColours)
            value = draft.addOperation(
                main, "Gather",
                {value, draft.addConstant(main, "colour_order",
                                          integerVector(std::array<std::int64_t, 3>{2, 1, 0}))},
                {Attribute::of("axis", axis)});
        for (const auto& [opType, name, numbers] :
             {std::tuple("Sub", "mean", normalization.means),
              std::tuple("Div", "deviation", normalization.deviations)}) {
            if (numbers.empty())
                continue;
            std::vector<std::int64_t> dims(static_cast<std::size_t>(4 - axis), 1);
            dims[0] = std::ssize(numbers);
            value = draft.addOperation(
                main, opType,
                {value, draft.addConstant(main, name, tensorOfReals(type.dtype, dims, numbers))});
        }
        const std::vector<Use> readers(std::from_range, draft.before().uses(input));
        for (const Use& use : readers)
            draft.rewire(use.node).inputs[use.input] = value;
        draft.settle();

        ConvertPort port{Side::Input, input, takesBytes ? DType::UInt8 : DType::Unknown};
        if (takesChannelsLast && !hasChannelsLast)
            port.perm = {0, 2, 3, 1};
        if (takesBytes || !port.perm.empty())
            port.apply(draft);
        if (!readers.empty()) {
            const ValueId prepared = draft.model().nodes[readers[0].node].inputs[readers[0].input];
            draft.promise().ports.joints.push_back({draft.nameOf(prepared), draft.nameOf(input)});
        }
    }

private:
    struct Normalization {
        std::vector<double> means;
        std::vector<double> deviations;
    };

    bool feedsConvolution(const ModelIndex& index) const
    {
        return std::ranges::any_of(index.uses(input), [&](const Use& use) {
            return use.input == 0 && index.model().nodes[use.node].is("Conv");
        });
    }

    /// In the units in which the pixels come.
    Normalization normalizationFor(Draft& draft) const
    {
        constexpr double brightest = 255;
        Normalization given{mean, deviation};
        if (std::ranges::contains(given.deviations, 0.0))
            refuse("The deviation must not be 0");
        std::vector<double> all = given.means;
        all.append_range(given.deviations);
        const auto isFraction = [](double number) { return number > 0 && number < 1; };
        if (!takesBytes || std::ranges::none_of(all, isFraction))
            return given;
        if (std::ranges::max(all) > 1)
            refuse("Some of the numbers are for pixels from 0 to 1, and some for 0 to 255; give "
                   "the mean and the deviation for the same range");
        if (given.deviations.empty())
            given.deviations = {1};
        for (std::vector<double>* numbers : {&given.means, &given.deviations}) {
            for (double& number : *numbers)
                number *= brightest;
        }
        draft.note("The mean and the deviation are for pixels from 0 to 1, so the bytes are "
                   "divided by 255 first.");
        return given;
    }

    /// Refuses a count of channels that the image does not have. An open one becomes that count.
    void fitChannels(Draft& draft, Dim channels, std::size_t axis,
                     const Normalization& normalization) const
    {
        const bool wasOpen = !channels.isNumber();
        const auto need = [&](std::size_t count, std::string_view user) {
            if (!channels.isNumber())
                channels = static_cast<std::int64_t>(count);
            if (channels != static_cast<std::int64_t>(count))
                refuse("{} needs {}, but the image has {}", user, counted(count, "channel"),
                       channels);
        };
        if (swapsColours)
            need(3, "Swapping colours");
        if (normalization.means.size() > 1)
            need(normalization.means.size(), "The mean");
        if (normalization.deviations.size() > 1)
            need(normalization.deviations.size(), "The deviation");
        if (!wasOpen || !channels.isNumber())
            return;
        const std::size_t errors = draft.types().count(Severity::Error);
        Type declared = (*draft.model().main().inputs)[draft.before().definition(input).input].type;
        declared.shape.value()[axis] = channels;
        SetType{input, declared}.apply(draft);
        draft.settle();
        if (draft.types().count(Severity::Error) > errors)
            refuse("The model does not take an image of {} channels", channels);
    }
};

FIXPOINT_EDIT(Preprocess)

} // namespace fixpoint
