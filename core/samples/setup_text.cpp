#include "core/samples/setup_text.h"

#include "core/support/text.h"

#include <fmt/ranges.h>

namespace fixpoint {
namespace {

std::string sizingClause(const ImageSizing& sizing)
{
    const std::string size = sizing.size.isKnown()
                                 ? fmt::format("{} by {}", sizing.size.width, sizing.size.height)
                                 : "the input's size";
    if (sizing.fit == ImageFit::Pad)
        return "shrunk and padded to " + size;
    const std::string resizing = fmt::format("resized to a shorter side of {}", sizing.shorterSide);
    if (sizing.fit == ImageFit::Crop)
        return (sizing.shorterSide > 0 ? resizing : "resized") + " and cropped to " + size;
    if (sizing.size.isKnown() || sizing.shorterSide == 0)
        return "stretched to " + size;
    return sizing.longerSide > 0
               ? fmt::format("{}, and a longer one of at most {}", resizing, sizing.longerSide)
               : resizing;
}

} // namespace

std::vector<std::string> summaryOf(const Setup& setup)
{
    std::vector<std::string> names;
    for (const std::filesystem::path& file : setup.files)
        names.push_back(printable(file.filename().string()));
    std::vector<std::string> sentences{names.empty()
                                           ? "Nothing beside the model says how it is used."
                                           : fmt::format("From {}.", fmt::join(names, ", "))};
    const ImageScaling& scaling = setup.scaling;
    const bool hasText = !setup.text.tokenizer.empty();
    if (setup.sizing != ImageSizing{} || scaling != ImageScaling{} ||
        (!hasText && !setup.sampleRate))
        sentences.push_back(fmt::format(
            "A photo is {}. Its pixels, from 0 to 1 and with {} first, get a mean of {:.4g} and a "
            "deviation of {:.4g}.",
            sizingClause(setup.sizing), scaling.isBlueFirst ? "blue" : "red",
            fmt::join(scaling.mean, ", "), fmt::join(scaling.deviation, ", ")));
    if (setup.sampleRate)
        sentences.push_back(fmt::format("A sound is resampled to {} Hz{}{}.", *setup.sampleRate,
                                        setup.standardisesSound ? ", and standardised" : "",
                                        setup.logMel ? ", and turned into log-mel features" : ""));
    if (hasText)
        sentences.emplace_back("Text goes through the folder's tokenizer.");
    if (!setup.pipeline.encoder.empty())
        sentences.push_back(fmt::format("{} and {} run as one.",
                                        setup.pipeline.encoder.filename().string(),
                                        setup.pipeline.decoder.filename().string()));
    if (!setup.labels.empty())
        sentences.push_back(fmt::format("It has {}.", counted(setup.labels.size(), "label")));
    if (setup.choices.kind)
        sentences.push_back(
            fmt::format("The outputs are read as {}.", api::nameOf(*setup.choices.kind)));
    return sentences;
}

} // namespace fixpoint
