#include "core/samples/sample_feed.h"

#include "core/infer/analysis.h"
#include "core/io/arrays/image_file.h"
#include "core/io/arrays/tensor_file.h"
#include "core/io/model_file.h"
#include "core/run/given_inputs.h"
#include "core/run/session.h"
#include "core/run/sound_input.h"
#include "core/samples/inner_steps.h"
#include "core/samples/tokenizer.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <cmath>

namespace fixpoint {
namespace {

/// What is left to do outside the model.
ImageScaling outerScaling(ImageScaling scaling, const InnerSteps& inner, DType dtype)
{
    if (inner.pixelRange || !isFloat(dtype)) {
        scaling = {.isBlueFirst = scaling.isBlueFirst, .filter = scaling.filter};
        if (isFloat(dtype))
            scaling.divideBy(*inner.pixelRange);
    }
    if (inner.swapsColours) {
        scaling.isBlueFirst = !scaling.isBlueFirst;
        std::ranges::reverse(scaling.mean);
        std::ranges::reverse(scaling.deviation);
    }
    return scaling;
}

/// The input's own size comes first.
ImageSizing sizingFor(const Type& type, ImageSizing sizing)
{
    const auto [height, width] = imageSidesOf(type);
    sizing.size = {height.value_or(sizing.size.height), width.value_or(sizing.size.width)};
    return sizing;
}

/// As Wav2Vec2's feature extractor does it.
Tensor standardised(const Tensor& sound)
{
    constexpr double leastVariance = 1e-7;
    std::vector<double> reals = orRefuse(realsOf(sound));
    const auto count = static_cast<double>(reals.size());
    const double mean = std::ranges::fold_left(reals, 0.0, std::plus{}) / count;
    double variance = 0;
    for (const double real : reals)
        variance += (real - mean) * (real - mean) / count;
    for (double& real : reals)
        real = (real - mean) / std::sqrt(variance + leastVariance);
    return tensorOfReals(sound.dtype, sound.dims, reals);
}

/// For what all samples need, so that its failure is not taken for that of one.
template <class Work>
void provide(const Work& work)
{
    if (const Result<> result = attempt(work); !result)
        throw Refusal(result.error().message, ErrorKind::NoRuntime);
}

} // namespace

SampleFeed::SampleFeed(Samples samples, TypedGraph types, Context context, NamedTensors given)
    : samples_(std::move(samples)),
      types_(std::move(types)),
      context_(std::move(context)),
      given_(std::move(given)),
      ports_(types_, samples_.setup().text)
{
}

SampleFeed::~SampleFeed() = default;

Result<PreparedSample> SampleFeed::read(std::size_t sample)
{
    Result<PreparedSample> result = attempt([&] {
        PreparedSample prepared = prepare(sample);
        for (const auto& [name, tensor] : given_)
            prepared.inputs[name] = tensor;
        prepared.inputs = ports_.completed(std::move(prepared.inputs), prepared.notes);
        return prepared;
    });
    if (context_.stop.stop_requested())
        refuse("The run was cancelled");
    if (!result && result.error().kind == ErrorKind::NoRuntime)
        throw Refusal(result.error().message, ErrorKind::NoRuntime);
    return result;
}

std::map<std::size_t, NamedTensors> SampleFeed::spread(std::size_t most)
{
    const std::size_t parts = std::min(most, size());
    std::map<std::size_t, NamedTensors> found;
    std::optional<Error> firstFailure;
    for (std::size_t part = 0; part < parts; ++part) {
        const std::size_t end = (part + 1) * size() / parts;
        for (std::size_t sample = part * size() / parts; sample < end; ++sample) {
            Result<PreparedSample> prepared = read(sample);
            if (prepared) {
                found[sample] = std::move(prepared->inputs);
                break;
            }
            firstFailure = firstFailure.value_or(prepared.error());
        }
    }
    if (found.empty())
        refuseAllSamples(samples_, firstFailure.value_or(Error{}));
    return found;
}

PreparedSample SampleFeed::prepare(std::size_t sample)
{
    const std::filesystem::path file = samples_.fileOf(sample);
    const InputFileKind kind = samples_.isText(sample) ? InputFileKind::Other : kindOfFile(file);
    const auto fromArrays = [&](const InputSources& sources) {
        GivenInputs read = orRefuse(readInputs(types_, sources));
        return PreparedSample{.inputs = std::move(read.tensors), .notes = std::move(read.notes)};
    };
    if (kind == InputFileKind::Archive)
        return fromArrays({.archive = file});
    if (ports_.encoderStates() && !samples_.setup().pipeline.encoder.empty())
        return fromEncoder(sample);
    if (samples_.isText(sample))
        return fromText(samples_.textOf(sample));
    if (kind == InputFileKind::Image)
        return fromPhoto(file);
    if (kind == InputFileKind::Sound)
        return fromSound(file);
    if (kind == InputFileKind::Tensor)
        return fromArrays({.texts = {{dataPort(0, "an array").name, file}}});
    refuse("It is no PNG or JPEG image, sound or NumPy file; convert it to one of these");
}

PreparedSample SampleFeed::fromEncoder(std::size_t sample)
{
    const Setup& setup = samples_.setup();
    if (!encoder_) {
        provide([&] {
            const Model encoder = orRefuse(loadModel(setup.pipeline.encoder));
            encoderFeed_ =
                std::make_unique<SampleFeed>(samples_, Inferencer().types(encoder), context_);
            encoder_ = std::make_unique<Session>(
                encoder, RunSettings{.optimisation = Optimisation::All}, context_);
        });
    }
    PreparedSample prepared = orRefuse(encoderFeed_->read(sample));
    prepared.inputs = ports_.afterEncoder(
        prepared.inputs, orRefuse(encoder_->run(prepared.inputs)).outputs, setup.generation);
    return prepared;
}

PreparedSample SampleFeed::fromText(const std::string& text)
{
    const InputPorts::Port* data = ports_.find(PortRole::Data);
    if (data && data->type.dtype == DType::String) {
        const Tokens dims(data->type.rank().value_or(1), 1);
        return {{{data->name, tensorOfStrings(dims, {&text, 1})}}};
    }
    if (!ports_.find(PortRole::Tokens))
        refuse("It is a text, but the model has no input for tokens");
    const TextSetup& setup = samples_.setup().text;
    if (!tokenizer_)
        tokenizer_ = std::make_unique<Tokenizer>(setup.tokenizer, context_);
    const std::optional<std::int64_t> cacheLength = ports_.fixedCacheLength();
    const std::int64_t most = cacheLength.value_or(ports_.fixedLength().value_or(setup.mostTokens));
    const Tokens tokens = tokenizer_->encode(text, most);
    if (tokens.empty())
        refuse("It has no tokens");
    PreparedSample prepared{ports_.forTokens(cacheLength ? Tokens{tokens.front()} : tokens)};
    if (cacheLength)
        prepared.prompt = tokens;
    if (std::ssize(tokens) == most)
        prepared.notes.push_back(fmt::format("Texts are cut to {} tokens.", most));
    return prepared;
}

PreparedSample SampleFeed::fromPhoto(const std::filesystem::path& file) const
{
    const InputPorts::Port& port = dataPort(3, "a photo");
    const Setup& setup = samples_.setup();
    const InnerSteps inner = innerStepsOf(types_.model());
    const ImageScaling scaling = outerScaling(setup.scaling, inner, port.type.dtype);
    const Image photo = orRefuse(loadImage(file));
    const Framing outer = framingOf(
        extentOf(photo), sizingFor(port.type, inner.sizing ? ImageSizing{} : setup.sizing));
    PreparedSample prepared{.framing =
                                inner.sizing ? framingOf(outer.window, *inner.sizing) : outer};
    prepared.framing->photo = outer.photo;
    std::vector<std::string> clauses;
    const Result<Tensor> tensor = attempt([&] {
        return imageFor(port.type, framed(photo, outer, scaling.filter), scaling, clauses);
    });
    if (!tensor)
        refuse("The input {} cannot take it: {}", inQuotes(port.name), tensor.error().message);
    prepared.inputs[port.name] = *tensor;
    return prepared;
}

PreparedSample SampleFeed::fromSound(const std::filesystem::path& file)
{
    const InputPorts::Port& port = dataPort(1, "a sound");
    const Setup& setup = samples_.setup();
    PreparedSample prepared;
    if (!setup.logMel || port.type.rank() != 3) {
        const InputSources source{.texts = {{port.name, file}}, .sampleRate = setup.sampleRate};
        prepared.inputs = orRefuse(readInputs(types_, source)).tensors;
        if (setup.standardisesSound)
            prepared.inputs[port.name] = standardised(prepared.inputs[port.name]);
        if (!setup.sampleRate && prepared.inputs.size() == 1)
            prepared.notes.emplace_back("Sounds keep their rates, since the model states none.");
        return prepared;
    }
    if (!logMel_) {
        provide([&] {
            logMel_ =
                std::make_unique<Session>(logMelModel(*setup.logMel), RunSettings{}, context_);
        });
    }
    std::vector<std::string> clauses;
    const Tensor waveform = soundFor(Type::tensor(DType::Float32, Shape{1, Dim::unknown()}),
                                     orRefuse(loadSound(file)), setup.logMel->rate, clauses);
    if (waveform.dims.back() > setup.logMel->length)
        prepared.notes.push_back(fmt::format("Sounds are cut to {} seconds.",
                                             setup.logMel->length / setup.logMel->rate));
    const Tensor features = orRefuse(logMel_->run({{"waveform", waveform}})).outputs.at("features");
    prepared.inputs[port.name] = orRefuse(castTensor(features, port.type.dtype));
    return prepared;
}

const InputPorts::Port& SampleFeed::dataPort(std::size_t leastRank, std::string_view sort) const
{
    for (const InputPorts::Port& port : ports_.all()) {
        if (port.role == PortRole::Data && !given_.contains(port.name) &&
            !namesSampleRate(port.name) && port.type.rank().value_or(leastRank) >= leastRank)
            return port;
    }
    refuse("It is {}, but the model has no input for one", sort);
}

void refuseAllSamples(const Samples& samples, const Error& first)
{
    refuse("No sample of {} can be used. The first is {}: {}", inQuotes(samples.path().string()),
           inQuotes(samples.nameOf(0)), first.message);
}

} // namespace fixpoint
