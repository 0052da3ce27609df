#include "core/samples/answers/reading.h"

#include "core/ir/type_text.h"
#include "core/samples/answers/detections.h"
#include "core/samples/answers/output_numbers.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <cmath>
#include <ranges>

namespace fixpoint {
namespace {

using Words = std::initializer_list<std::string_view>;

bool mentions(std::string_view name, Words words)
{
    const std::string lower = lowerCase(name);
    return std::ranges::any_of(words, [&](std::string_view word) { return lower.contains(word); });
}

/// The output that holds the answer, without its batch.
struct MainOutput {
    std::string name;
    DType dtype = DType::Unknown;
    std::vector<std::int64_t> dims;
    std::vector<float> numbers;

    bool holdsFeatures() const { return mentions(name, {"embed", "hidden", "feature", "pooler"}); }
    std::vector<std::int64_t> longAxes() const
    {
        return {std::from_range, dims | std::views::filter([](auto size) { return size > 1; })};
    }
};

std::string mainOutputName(const SampleRun& run, const Setup& setup)
{
    std::vector<std::string> names(std::from_range, run.outputNames);
    std::erase_if(names, [&](const std::string& name) {
        return !run.outputs.contains(name) || run.outputs.at(name).dtype == DType::String;
    });
    if (const std::optional<std::string>& chosen = setup.choices.answerFrom) {
        if (!std::ranges::contains(names, *chosen))
            refuse("The model has no output of numbers called {}", inQuotes(*chosen));
        return *chosen;
    }
    for (const char* usual : {"sentence_embedding", "logits"}) {
        if (std::ranges::contains(names, usual))
            return usual;
    }
    if (names.empty())
        refuse("The model has no output of numbers");
    const auto floats = std::ranges::find_if(
        names, [&](const std::string& name) { return isFloat(run.outputs.at(name).dtype); });
    return floats == names.end() ? names.front() : *floats;
}

MainOutput mainOutputOf(const SampleRun& run, const Setup& setup)
{
    const std::string name = mainOutputName(run, setup);
    const Tensor& whole = run.outputs.at(name);
    const auto hasSameBatch = [&](const Tensor& input) {
        return input.dims.size() > 1 && input.dims.front() == whole.dims.front();
    };
    const bool hasBatch =
        whole.dims.size() > 1 &&
        (whole.dims.front() == 1 ||
         std::ranges::any_of(run.sample.inputs | std::views::values, hasSameBatch));
    MainOutput output{name, whole.dtype, whole.dims,
                      floatsOf(hasBatch ? entryOf(whole, 0) : whole, name)};
    if (hasBatch)
        output.dims.erase(output.dims.begin());
    if (output.numbers.empty())
        refuse("The output {} is empty", inQuotes(name));
    return output;
}

/// For arrays, the image among them stands for the photo.
std::optional<Framing> framingIn(const PreparedSample& sample)
{
    if (sample.framing)
        return sample.framing;
    for (const auto& [name, tensor] : sample.inputs) {
        const auto [height, width] = imageSidesOf(tensor.type());
        if (height && width && tensor.dims.size() == 4 && roleOfPort(name) == PortRole::Data) {
            const Extent whole{*height, *width};
            return Framing{whole, whole, whole};
        }
    }
    return std::nullopt;
}

std::optional<DetectorLayout> layoutIn(const SampleRun& run, const Setup& setup)
{
    const std::optional<Framing> framing = framingIn(run.sample);
    std::vector<OutputPort> ports;
    for (const std::string& name : run.outputNames) {
        if (run.outputs.contains(name) && name == setup.choices.answerFrom.value_or(name))
            ports.push_back({name, *run.outputs.at(name).type().shape});
    }
    return framing ? detectorLayoutOf(ports, framing->window, setup) : std::nullopt;
}

/// Planes of one size, with the channels first.
Answer planesOf(const MainOutput& output)
{
    if (output.dims.size() == 2)
        return {{1, output.dims[0], output.dims[1]}, output.numbers};
    if (output.dims.size() != 3)
        refuse("The output {} is no image", inQuotes(output.name));
    // The channels are the shortest axis or, where they outnumber the rows, the odd one out.
    const auto [first, second, last] = std::tie(output.dims[0], output.dims[1], output.dims[2]);
    const bool hasChannelsLast =
        second != last && (first == second || last < std::min(first, second));
    if (!hasChannelsLast)
        return {output.dims, output.numbers};
    Answer planes{{last, first, second}};
    const auto channels = static_cast<std::size_t>(last);
    for (std::size_t channel = 0; channel < channels; ++channel)
        planes.numbers.append_range(output.numbers | std::views::drop(channel) |
                                    std::views::stride(channels));
    return planes;
}

Answer maskIn(const MainOutput& output)
{
    const Answer planes = planesOf(output);
    const auto area = static_cast<std::size_t>(planes.dims[1] * planes.dims[2]);
    const bool isOnePlane = planes.dims[0] == 1;
    Answer mask{{planes.dims[1], planes.dims[2]}};
    const float edge = areShares(planes.numbers) ? 0.5F : 0;
    for (std::size_t pixel = 0; pixel < area; ++pixel) {
        std::size_t best = 0;
        for (std::size_t plane = 1; plane * area < planes.numbers.size(); ++plane) {
            if (planes.numbers[plane * area + pixel] > planes.numbers[best * area + pixel])
                best = plane;
        }
        if (!isOnePlane)
            mask.numbers.push_back(static_cast<float>(best));
        else if (isFloat(output.dtype))
            mask.numbers.push_back(planes.numbers[pixel] > edge ? 1 : 0);
        else
            mask.numbers.push_back(planes.numbers[pixel]);
    }
    return mask;
}

Answer classesIn(MainOutput output, const Setup& setup)
{
    if (output.longAxes().size() > 1)
        refuse("The output {} has several long axes, and so is no list of classes",
               inQuotes(output.name));
    std::vector<float>& scores = output.numbers;
    const bool areLogits = roleOfPort(output.name) == PortRole::Logits;
    if (scores.size() == 1 || setup.isMultiLabel) {
        if (areLogits || !areShares(scores))
            takeSigmoid(scores);
    } else if (areLogits || !areProbabilities(scores)) {
        takeSoftmax(scores);
    }
    if (scores.size() == 1)
        scores.insert(scores.begin(), 1 - scores.front());
    return {{std::ssize(scores)}, std::move(scores)};
}

/// The rows that count: all but those of padding.
std::vector<std::size_t> rowsToPool(std::size_t rows, const NamedTensors& inputs, Pooling pooling)
{
    std::vector<std::size_t> kept(std::from_range, std::views::iota(0UZ, rows));
    for (const auto& [name, tensor] : inputs) {
        if (roleOfPort(name) != PortRole::Mask || tensor.dims.size() != 2 ||
            std::cmp_not_equal(tensor.dims[1], rows))
            continue;
        const std::vector<double> mask = orRefuse(realsOf(tensor));
        std::erase_if(kept, [&](std::size_t row) { return mask[row] == 0; });
    }
    if (kept.empty() || pooling == Pooling::Mean)
        return kept;
    return {pooling == Pooling::First ? kept.front() : kept.back()};
}

Answer embeddingIn(const MainOutput& output, const SampleRun& run, const Setup& setup)
{
    std::vector<float> vector = output.numbers;
    if (output.dims.size() == 2 && (output.holdsFeatures() || setup.choices.pooling)) {
        const auto width = static_cast<std::size_t>(output.dims[1]);
        vector.assign(width, 0);
        for (const std::size_t row :
             rowsToPool(output.numbers.size() / width, run.sample.inputs, setup.pooling)) {
            for (std::size_t column = 0; column < width; ++column)
                vector[column] += output.numbers[row * width + column];
        }
    }
    double squares = 0;
    for (const double number : vector)
        squares += number * number;
    for (float& number : vector)
        number = squares > 0 ? static_cast<float>(number / std::sqrt(squares)) : 0;
    return {{std::ssize(vector)}, std::move(vector)};
}

bool looksLikeSound(const MainOutput& output, const SampleRun& run, const Setup& setup)
{
    constexpr std::size_t fewestSamples = 2000;
    if (output.longAxes().size() != 1 || output.numbers.size() == setup.labels.size())
        return false;
    return mentions(output.name, {"audio", "wav", "speech"}) ||
           (output.numbers.size() >= fewestSamples && !framingIn(run.sample) &&
            !mentions(output.name, {"logit", "prob", "score"}));
}

AnswerKind kindOfPlanes(const MainOutput& output, const Setup& setup)
{
    constexpr std::int64_t mostMaskClasses = 256;
    const std::int64_t channels = planesOf(output).dims.front();
    if (mentions(setup.architecture, {"segmentation"}) || mentions(output.name, {"mask", "seg"}))
        return AnswerKind::Mask;
    if (channels == 3 || mentions(output.name, {"depth"}))
        return AnswerKind::Image;
    if (channels == 1)
        return !isFloat(output.dtype) || areShares(output.numbers) ? AnswerKind::Mask
                                                                   : AnswerKind::Image;
    return channels <= mostMaskClasses ? AnswerKind::Mask : AnswerKind::Embedding;
}

bool looksLikeDetector(const DetectorLayout& layout, const SampleRun& run)
{
    // A picture's sides are more alike than the counts of boxes and of their numbers.
    constexpr std::int64_t leastRatio = 4;
    const std::vector<std::int64_t>& dims = run.outputs.at(layout.boxes).dims;
    return !layout.isJoined() ||
           (std::max(dims[1], dims[2]) >= leastRatio * std::min(dims[1], dims[2]) &&
            !MainOutput{layout.boxes}.holdsFeatures());
}

} // namespace

AnswerKind guessKind(const SampleRun& run, const Setup& setup)
{
    if (const std::optional<DetectorLayout> layout = layoutIn(run, setup);
        layout && looksLikeDetector(*layout, run))
        return AnswerKind::Detections;
    const MainOutput output = mainOutputOf(run, setup);
    if (output.holdsFeatures())
        return AnswerKind::Embedding;
    if (looksLikeSound(output, run, setup))
        return AnswerKind::Sound;
    if (output.longAxes().size() <= 1)
        return AnswerKind::Classes;
    if (output.dims.size() <= 3 && framingIn(run.sample))
        return kindOfPlanes(output, setup);
    return AnswerKind::Embedding;
}

Answer readAnswer(AnswerKind kind, const SampleRun& run, const Setup& setup)
{
    if (kind == AnswerKind::Detections) {
        const std::optional<DetectorLayout> layout = layoutIn(run, setup);
        if (!layout)
            refuse("The outputs are no boxes and scores for an image");
        return {.detections = detectionsIn(run.outputs, *layout, *framingIn(run.sample), setup)};
    }
    MainOutput output = mainOutputOf(run, setup);
    // Only a logit may be infinitely low.
    if (kind != AnswerKind::Classes && kind != AnswerKind::Mask &&
        std::ranges::contains(output.numbers, -HUGE_VALF))
        throw NaNRefusal(fmt::format("The output {} has an infinity", inQuotes(output.name)));
    switch (kind) {
    case AnswerKind::Classes:
        return classesIn(std::move(output), setup);
    case AnswerKind::Mask:
        return maskIn(output);
    case AnswerKind::Image:
        return planesOf(output);
    case AnswerKind::Embedding:
        return embeddingIn(output, run, setup);
    default:
        return {{std::ssize(output.numbers)}, std::move(output.numbers)};
    }
}

} // namespace fixpoint
