#include "core/transform/quantise/sample_sets.h"

#include "core/edit/declare.h"
#include "core/run/sample_inputs.h"
#include "core/samples/sample_feed.h"
#include "core/support/text.h"

#include <algorithm>

namespace fixpoint {
namespace {

/// Of each six samples, one chooses and one reports.
constexpr std::size_t sampleCycle = 6;
constexpr std::size_t mostCalibrationSamples = 192;
constexpr double mostKeptBytes = 3e9;
constexpr std::size_t randomSampleCount = 3;

TypedGraph typesAt(const Model& model, const NamedTensors& inputs, SampleStyle style = {})
{
    return Inferencer().types(model, {.bindings = orRefuse(sampleSizes(model, {}, inputs, style))});
}

std::size_t roomFor(const TypedGraph& types, std::span<const ValueId> watched)
{
    double bytes = 1;
    for (const ValueId value : watched)
        bytes += static_cast<double>(commonType(types, value).elementCount().number().value_or(0)) *
                 sizeof(float);
    return std::clamp(static_cast<std::size_t>(mostKeptBytes / bytes), sampleCycle,
                      mostCalibrationSamples);
}

void divide(SampleSets& sets)
{
    const std::size_t count = sets.inputs.size();
    const std::size_t cycle = std::min(count, sampleCycle);
    for (std::size_t sample = 0; sample < count; ++sample) {
        // Folders often list like samples in a cycle of their own, so the places move on.
        const std::size_t place = (sample + sample / cycle * 2) % cycle;
        if (place == 1)
            sets.reporting.push_back(sample);
        else if (place == 2)
            sets.choosing.push_back(sample);
        else
            sets.fitting.push_back(sample);
    }
    for (std::vector<std::size_t>* part : {&sets.choosing, &sets.reporting}) {
        if (part->empty())
            *part = sets.fitting;
    }
}

/// Long inputs weigh the layers as real ones do, but may overrun a table of positions.
SampleStyle styleThatRuns(const Model& model, const Context& context)
{
    constexpr SampleStyle longer{SampleStyle::Sizes::Long, SampleStyle::Fill::Plain};
    constexpr SampleStyle shorter{SampleStyle::Sizes::Single, SampleStyle::Fill::Plain};
    const NamedTensors inputs = orRefuse(sampleInputs(typesAt(model, {}, longer), {}, 0, longer));
    return runModel(model, inputs, context, settingsIn(context)) ? longer : shorter;
}

SampleSets randomSets(const Model& model, const Context& context)
{
    const SampleStyle style = styleThatRuns(model, context);
    SampleSets sets{.types = typesAt(model, {}, style)};
    for (std::uint64_t seed = 0; seed < randomSampleCount; ++seed)
        sets.inputs.push_back(orRefuse(sampleInputs(sets.types, {}, seed, style)));
    divide(sets);
    return sets;
}

} // namespace

SampleSets readSampleSets(const std::filesystem::path& path, std::span<const ValueId> watched,
                          Draft& draft)
{
    if (path.empty())
        return randomSets(draft.model(), draft.context());
    const Samples samples = orRefuse(Samples::open(path, draft.model()));
    SampleFeed feed(samples, draft.types(), draft.context());
    SampleSets sets{.types = typesAt(draft.model(), feed.spread(1).begin()->second)};
    const std::size_t count = std::min(feed.size(), roomFor(sets.types, watched));
    std::vector<std::size_t> taken;
    for (std::size_t turn = 0; turn < count; ++turn) {
        const std::size_t sample = turn * feed.size() / count;
        Result<PreparedSample> prepared = feed.read(sample);
        if (!prepared) {
            draft.note(fmt::format("The sample {} is skipped. {}", inQuotes(samples.nameOf(sample)),
                                   prepared.error().message));
            continue;
        }
        sets.inputs.push_back(std::move(prepared->inputs));
        taken.push_back(sample);
    }
    if (taken.empty())
        throw Refusal(fmt::format("None of the {} taken from {} can be read",
                                  counted(count, "sample"), inQuotes(path.string())));
    divide(sets);
    std::vector<std::size_t> reported;
    for (const std::size_t position : sets.reporting)
        reported.push_back(taken[position]);
    sets.reported = std::make_shared<const Samples>(samples.only(reported));
    return sets;
}

} // namespace fixpoint
