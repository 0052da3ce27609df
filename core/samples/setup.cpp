#include "core/samples/setup.h"

#include "core/run/sound_input.h"
#include "core/samples/folder_setup.h"
#include "core/samples/stored_choices.h"
#include "core/samples/text_lines.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

namespace fixpoint {
namespace {

void chooseScaling(ImageScaling& scaling, const SetupChoices& choices)
{
    // The folder's numbers are for its own range of pixels.
    if (choices.pixelRange)
        scaling = {.isBlueFirst = scaling.isBlueFirst, .filter = scaling.filter};
    scaling.mean = choices.mean.value_or(scaling.mean);
    scaling.deviation = choices.deviation.value_or(scaling.deviation);
    scaling.divideBy(choices.pixelRange.value_or(1));
    scaling.isBlueFirst = choices.isBlueFirst.value_or(scaling.isBlueFirst);
    if (choices.filter)
        scaling.filter = static_cast<ResizeFilter>(*choices.filter);
}

void chooseSizing(ImageSizing& sizing, const SetupChoices& choices)
{
    if (choices.height || choices.width) {
        const std::int64_t side = choices.height ? *choices.height : *choices.width;
        sizing = {sizing.fit, {choices.height.value_or(side), choices.width.value_or(side)}};
    }
    sizing.fit = choices.fit.value_or(sizing.fit);
}

void choose(Setup& setup, const SetupChoices& choices)
{
    checkChoices(choices);
    setup.choices = choices;
    if (choices.labels) {
        setup.labels = orRefuse(readLines(*choices.labels));
        if (setup.labels.empty())
            refuse("{} holds no labels", inQuotes(choices.labels->string()));
        setup.files.push_back(*choices.labels);
    }
    chooseScaling(setup.scaling, choices);
    chooseSizing(setup.sizing, choices);
    setup.pooling = choices.pooling.value_or(setup.pooling);
    if (choices.sampleRate)
        setup.sampleRate = choices.sampleRate;
}

} // namespace

std::string Setup::labelOf(std::size_t number) const
{
    return number < labels.size() && !labels[number].empty() ? labels[number]
                                                             : fmt::format("class {}", number);
}

Result<Setup> setupOf(const Model& model, const SetupChoices& choices)
{
    return attempt([&] {
        const std::filesystem::path& file = model.header->source.file;
        Setup setup = file.empty() ? Setup{} : folderSetupOf(file);
        setup.sampleRate = statedSampleRate(model);
        const std::optional<SetupChoices> stored = storedChoicesOf(model);
        if (stored)
            setup.files.push_back(choicesFileOf(model));
        choose(setup, overlaid(stored.value_or(SetupChoices{}), choices));
        return setup;
    });
}

Result<Setup> setupOf(const Model& model, const Model& source, const SetupChoices& choices)
{
    const Result<Setup> own = setupOf(model);
    if (!own)
        return own;
    const bool sharesFolder =
        model.header->source.file.parent_path() == source.header->source.file.parent_path();
    const bool hasOwn = std::ranges::contains(own->files, choicesFileOf(model)) ||
                        (!own->files.empty() && !sharesFolder);
    return setupOf(hasOwn ? model : source, choices);
}

} // namespace fixpoint
