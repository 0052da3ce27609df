#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How samples are prepared for a model, and how its outputs are read. docs/samples.md has the
// terms.

namespace fixpoint::api {

enum class AnswerKind { Classes, Detections, Mask, Image, Embedding, Tokens, Sound };
enum class ImageFilter { Bicubic, Bilinear };
enum class ImageFit { Stretch, Crop, Pad };
/// `Grid` is YOLOX's: an offset from a cell, and the logarithm of a size.
enum class BoxForm { Corners, Centres, Grid };
enum class Pooling { Mean, First, Last };

// Each gives the names of an enumeration's values, in their order.

constexpr auto namesOf(AnswerKind /*any*/)
{
    return std::array{"classes", "detections", "mask", "image", "embedding", "tokens", "sound"};
}
constexpr auto namesOf(ImageFilter /*any*/)
{
    return std::array{"bicubic", "bilinear"};
}
constexpr auto namesOf(ImageFit /*any*/)
{
    return std::array{"stretch", "crop", "pad"};
}
constexpr auto namesOf(BoxForm /*any*/)
{
    return std::array{"corners", "centres", "grid"};
}
constexpr auto namesOf(Pooling /*any*/)
{
    return std::array{"mean", "first", "last"};
}

template <class T>
concept Named = requires(T value) { namesOf(value); };

template <Named T>
constexpr std::string_view nameOf(T value)
{
    return namesOf(value).at(static_cast<std::size_t>(value));
}

template <Named T>
constexpr std::optional<T> valueNamed(std::string_view name)
{
    for (std::size_t position = 0; const std::string_view each : namesOf(T{})) {
        if (each == name)
            return static_cast<T>(position);
        ++position;
    }
    return std::nullopt;
}

/// What a user says. What is left out comes from the model's folder, or is guessed.
struct SetupChoices {
    std::optional<AnswerKind> kind;
    std::optional<std::string> answerFrom;
    std::optional<std::filesystem::path> labels;
    std::optional<std::vector<double>> mean;
    std::optional<std::vector<double>> deviation;
    std::optional<double> pixelRange;
    std::optional<bool> isBlueFirst;
    std::optional<ImageFilter> filter;
    std::optional<ImageFit> fit;
    std::optional<std::int64_t> height;
    std::optional<std::int64_t> width;
    std::optional<std::int64_t> sampleRate;
    std::optional<BoxForm> boxes;
    std::optional<std::int64_t> background;
    std::optional<double> leastScore;
    std::optional<Pooling> pooling;
    std::optional<std::int64_t> newTokens;

    bool operator==(const SetupChoices&) const = default;
};

/// Calls `visit(key, purpose, member)` for each choice. The stored file, the flags, the dialog and
/// Python's arguments follow from this list.
template <class Visit>
void forEachChoice(const Visit& visit)
{
    using Choices = SetupChoices;
    visit("kind", "What the outputs are read as", &Choices::kind);
    visit("answer_from", "The output that holds the answer", &Choices::answerFrom);
    visit("labels", "A text file with one label a line", &Choices::labels);
    visit("mean", "Subtracted from a pixel; one number, or one for each channel", &Choices::mean);
    visit("deviation", "What a pixel is then divided by", &Choices::deviation);
    visit("pixel_range", "What white is before that, such as 1 or 255", &Choices::pixelRange);
    visit("bgr", "Whether an image has blue first", &Choices::isBlueFirst);
    visit("resize", "Pillow's filter for an image", &Choices::filter);
    visit("fit", "How a photo gets the proportions of the input", &Choices::fit);
    visit("height", "Of the image, where the input leaves it open", &Choices::height);
    visit("width", "Of the image, where the input leaves it open", &Choices::width);
    visit("sample_rate", "Of a sound, in Hz", &Choices::sampleRate);
    visit("boxes", "What a detector's four numbers are", &Choices::boxes);
    visit("background", "A detector's class for no object; -1 for none", &Choices::background);
    visit("least_score", "Below which a detection is left out", &Choices::leastScore);
    visit("pooling", "Which tokens make an embedding", &Choices::pooling);
    visit("new_tokens", "How many tokens a decoder writes at most", &Choices::newTokens);
}

} // namespace fixpoint::api
