#include "core/edit/declare.h"
#include "core/edit/interface_edits.h"
#include "core/ir/port_roles.h"
#include "core/samples/inner_steps.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/transform/processing/input_nodes.h"

namespace fixpoint {

struct Preprocess {
    static constexpr EditInfo info{
        .name = "preprocess",
        .title = "Add Pre-processing",
        .purpose = "Lets the model take images as a camera gives them. It casts, transposes, "
                   "resizes, crops, swaps the colours, scales, subtracts the mean and divides by "
                   "the deviation, in that order. For Whisper, it computes the log-mel features "
                   "of a waveform.",
        .example = "--input image --uint8 --channels-last --from-folder",
        .sentence = "Pre-process {input}"};

    ValueId input;
    bool takesBytes = false;
    bool takesChannelsLast = false;
    bool swapsColours = false;
    std::vector<double> mean;
    std::vector<double> deviation;
    double scale = 1;
    std::string fit = "none";
    Extent size;
    std::int64_t shorterSide = 0;
    std::int64_t longerSide = 0;
    bool isBilinear = false;
    bool computesLogMel = false;
    bool followsFolder = false;

    Parameters parameters()
    {
        return {
            needs("input", &input, "The input that takes the image or the sound")
                .labelled("Image", Parameter::Among::Inputs),
            takes("uint8", &takesBytes, "It comes as uint8"),
            takes("channels_last", &takesChannelsLast, "It comes with the channels last (NHWC)"),
            takes("swap_colours", &swapsColours, "Swap red and blue (BGR to RGB)"),
            takes("mean", &mean, "What to subtract: one number, or one for each channel")
                .labelled("Mean"),
            takes("deviation", &deviation, "What to divide by then, likewise")
                .labelled("Deviation"),
            takes("scale", &scale, "What to multiply by ahead of the mean").labelled("Scale"),
            takes("fit", &fit,
                  "How it gets its size: none, stretch, crop, or proportional to keep its shape")
                .labelled("Resizing")
                .choosing({"none", "stretch", "crop", "proportional"}),
            takes("height", &size.height, "The height to reach; 0 for the input's")
                .labelled("Height"),
            takes("width", &size.width, "The width to reach; 0 for the input's").labelled("Width"),
            takes("shorter_side", &shorterSide,
                  "What the shorter side becomes, ahead of a crop or in proportion")
                .labelled("Shorter side"),
            takes("longer_side", &longerSide, "What the longer side may be at most, in proportion")
                .labelled("Longer side"),
            takes("bilinear", &isBilinear, "Resize with Pillow's bilinear filter, not its bicubic"),
            takes("log_mel", &computesLogMel, "Take a waveform, and compute log-mel features"),
            takes("from_folder", &followsFolder,
                  "Take all that is not given from the model's folder")};
    }

    std::string suggest(const Situation& now)
    {
        const Model& model = now.types.model();
        if (!model.main().inputs->empty() && !input)
            input = model.main().inputs->front().value;
        const Setup setup = setupOf(model).value_or(Setup{});
        const bool isForPhotos = setup.sizing != ImageSizing{} || setup.scaling != ImageScaling{};
        if (!input || (!isForPhotos && !setup.logMel) ||
            !attempt([&] { fillIn(setup, now.types.type(input)); }))
            return "Give one number, or one for each of the model's channels. For uint8, they may "
                   "be meant for pixels from 0 to 1 or from 0 to 255.";
        return "This is filled in from the model's folder.";
    }

    void apply(Draft& draft) const
    {
        const Type type = commonType(draft.types(), input);
        Preprocess whole = *this;
        if (followsFolder) {
            const Setup setup = orRefuse(setupOf(draft.model()));
            if (setup.sizing == ImageSizing{} && setup.scaling == ImageScaling{} && !setup.logMel)
                refuse("The model's folder does not say how its input is prepared");
            whole.fillIn(setup, type);
            whole.followsFolder = mean.empty() && deviation.empty();
            if (whole.followsFolder && takesBytes && scale == 1)
                whole.scale = 1.0 / UINT8_MAX;
        }
        const Definition& source = draft.before().definition(input);
        const bool isFedByCaller = source.isInput() && !source.isInitializer() &&
                                   draft.model().values[input].graph == Model::mainGraph;
        if (!isFedByCaller || type.rank() != (whole.computesLogMel ? 3 : 4) || !isFloat(type.dtype))
            refuse("{} is no input of floats with {} axes", inQuotes(draft.nameOf(input)),
                   whole.computesLogMel ? "three" : "four");
        if (whole.computesLogMel)
            whole.prepareSound(draft, type);
        else
            whole.prepareImage(draft, type);
    }

private:
    struct Normalization {
        std::vector<double> means;
        std::vector<double> deviations;
        /// What they take for white.
        double pixelRange = 1;
    };

    void fillIn(const Setup& setup, const Type& type)
    {
        if (setup.logMel) {
            computesLogMel = true;
            return;
        }
        if (mean.empty() && deviation.empty()) {
            mean = setup.scaling.mean;
            deviation = setup.scaling.deviation;
        }
        const ImageSizing& sizing = setup.sizing;
        const auto [height, width] = imageSidesOf(type);
        const bool hasOwnSize = height && width;
        if (fit != "none" || (!hasOwnSize && !sizing.size.isKnown() && sizing.shorterSide == 0))
            return;
        if (sizing.fit == ImageFit::Pad)
            refuse("Padding a photo cannot be added to a model; choose another 'fit'");
        fit = hasOwnSize || sizing.size.isKnown() ? api::nameOf(sizing.fit) : "proportional";
        if (size == Extent{} && !hasOwnSize)
            size = sizing.size;
        shorterSide = shorterSide > 0 ? shorterSide : sizing.shorterSide;
        longerSide = longerSide > 0 ? longerSide : sizing.longerSide;
        isBilinear = isBilinear || setup.scaling.filter == ResizeFilter::Bilinear;
    }

    void prepareSound(Draft& draft, const Type& type) const
    {
        raiseOpsetTo(draft, 11, "the Pad that log-mel features take");
        const LogMel usual{.bands = (*type.shape)[1].number().value_or(LogMel().bands)};
        const std::vector<Use> readers(std::from_range, draft.before().uses(input));
        const ValueId features =
            addLogMel(draft, input, orRefuse(setupOf(draft.model())).logMel.value_or(usual));
        for (const Use& use : readers)
            draft.rewire(use.node).inputs[use.input] = features;
        draft.promise().ports.joints.push_back({draft.nameOf(features), draft.nameOf(input)});
    }

    void prepareImage(Draft& draft, const Type& type) const
    {
        const Shape shape = type.shape.value_or(Shape{});
        const bool hasChannelsLast = !feedsConvolution(draft.before()) && channelAxisOf(shape) == 3;
        const std::int64_t axis = hasChannelsLast ? 3 : 1;
        const std::size_t rowAxis = hasChannelsLast ? 1 : 2;
        const Normalization normalization = normalizationFor(draft);
        const std::optional<ImageSizing> sizing = sizingFor(shape[rowAxis], shape[rowAxis + 1]);
        if (sizing)
            raiseOpsetTo(draft, 18, "a Resize that filters as Pillow does");
        fitChannels(draft, shape[static_cast<std::size_t>(axis)], static_cast<std::size_t>(axis),
                    normalization);
        record(draft.model(), sizing, normalization);

        constexpr GraphId main = Model::mainGraph;
        ValueId value = input;
        if (sizing) {
            value =
                addResizing(draft, input, type.dtype,
                            {*sizing, isBilinear ? ResizeFilter::Bilinear : ResizeFilter::Bicubic,
                             static_cast<std::int64_t>(rowAxis), takesBytes});
            Type opened = declarableType(draft.types(), input);
            (*opened.shape)[rowAxis] = Dim::named("photo_height");
            (*opened.shape)[rowAxis + 1] = Dim::named("photo_width");
            SetType{input, opened}.apply(draft);
        }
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

    /// `height` and `width` are the input's.
    std::optional<ImageSizing> sizingFor(Dim height, Dim width) const
    {
        constexpr std::int64_t longestSide = UINT16_MAX;
        if (fit == "none" && (size != Extent{} || shorterSide > 0 || longerSide > 0))
            refuse("A size needs a 'fit': stretch, crop or proportional");
        if (fit == "none")
            return std::nullopt;
        const Extent wanted{size.height != 0 ? size.height : height.number().value_or(0),
                            size.width != 0 ? size.width : width.number().value_or(0)};
        const std::array sides{wanted.height, wanted.width, shorterSide, longerSide};
        if (std::ranges::min(sides) < 0 || std::ranges::max(sides) > longestSide)
            refuse("A side must be from 0 to {}", longestSide);
        if (fit == "proportional") {
            if (shorterSide == 0 || height.isNumber() || width.isNumber())
                refuse("To keep its proportions, an image needs a shorter side, and an input whose "
                       "sides are open");
            return ImageSizing{.shorterSide = shorterSide, .longerSide = longerSide};
        }
        if (fit != "stretch" && fit != "crop")
            refuse("The fit must be none, stretch, crop or proportional, not {}", inQuotes(fit));
        if (!wanted.isKnown())
            refuse("The input leaves its sides open, so resizing needs a height and a width");
        if (height.number().value_or(wanted.height) != wanted.height ||
            width.number().value_or(wanted.width) != wanted.width)
            refuse("The model takes a height of {} and a width of {}", height, width);
        if (fit == "stretch")
            return ImageSizing{ImageFit::Stretch, wanted};
        return ImageSizing{ImageFit::Crop, wanted,
                           std::max({shorterSide, wanted.height, wanted.width})};
    }

    void record(Model& model, const std::optional<ImageSizing>& sizing,
                const Normalization& normalization) const
    {
        InnerSteps steps = innerStepsOf(model);
        // What an earlier edit has added comes later, and so has the last word on the size.
        if (!steps.sizing)
            steps.sizing = sizing;
        if (!normalization.means.empty() || !normalization.deviations.empty())
            steps.pixelRange = normalization.pixelRange;
        steps.swapsColours = steps.swapsColours != swapsColours;
        recordInnerSteps(model, steps);
    }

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
        if (!std::isfinite(scale) || scale <= 0)
            refuse("The scale must be above 0, not {}", scale);
        std::vector<double> all = given.means;
        all.append_range(given.deviations);
        const auto isFraction = [](double number) { return number > 0 && number < 1; };
        const bool hasLarge = std::ranges::any_of(all, [](double number) { return number > 1; });
        given.pixelRange = 1 / scale;
        if (scale == 1 && (!takesBytes || std::ranges::none_of(all, isFraction))) {
            // A folder's numbers are for pixels from 0 to 1, however large they are.
            given.pixelRange = hasLarge && !followsFolder ? brightest : 1;
            return given;
        }
        if (scale == 1) {
            if (hasLarge)
                refuse("Some of the numbers are for pixels from 0 to 1, and some for 0 to 255; "
                       "give the mean and the deviation for the same range");
            given.pixelRange = brightest;
            draft.note("The mean and the deviation are for pixels from 0 to 1, so the bytes are "
                       "divided by 255 first.");
        }
        if (given.deviations.empty())
            given.deviations = {1};
        for (std::vector<double>* numbers : {&given.means, &given.deviations}) {
            for (double& number : *numbers)
                number *= given.pixelRange;
        }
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
