#include "core/samples/answers/answer_pictures.h"

#include "core/io/arrays/image_file.h"
#include "core/run/given_inputs.h"

#include <cfloat>
#include <cmath>

namespace fixpoint {
namespace {

std::uint8_t levelOfShare(double share)
{
    return static_cast<std::uint8_t>(std::lround(std::clamp(share, 0.0, 1.0) * UINT8_MAX));
}

Image blankFor(const Answer& answer, std::size_t channels)
{
    return Image::blank(static_cast<std::size_t>(answer.dims.end()[-2]),
                        static_cast<std::size_t>(answer.dims.back()), channels);
}

/// What black and white are. Colours have one of the usual ranges, and overshoot it a little.
std::pair<double, double> rangeOf(const Answer& image)
{
    constexpr double overshoot = 0.5;
    const auto [least, greatest] = std::ranges::minmax(image.numbers);
    if (image.dims.front() != 3)
        return {least, greatest > least ? greatest : least + 1};
    if (greatest > 1 + 2 * overshoot)
        return {0, UINT8_MAX};
    return {least < -overshoot ? -1 : 0, 1};
}

/// Its loudest moment fills the height.
Image waveformOf(std::span<const float> sound)
{
    constexpr std::size_t height = 200;
    constexpr std::size_t width = 600;
    Image picture = Image::blank(height, width, 3);
    const auto loudness = [](float sample) { return std::abs(sample); };
    const float loudest = std::max(loudness(std::ranges::max(sound, {}, loudness)), FLT_MIN);
    const auto rowOf = [&](float sample) {
        return static_cast<std::size_t>((1 - sample / loudest) / 2 * (height - 1));
    };
    for (std::size_t column = 0; column < width; ++column) {
        const std::size_t first = column * sound.size() / width;
        const std::size_t end = std::max((column + 1) * sound.size() / width, first + 1);
        const auto [least, greatest] = std::ranges::minmax(sound.subspan(first, end - first));
        for (std::size_t row = rowOf(greatest); row <= rowOf(least); ++row)
            std::ranges::copy(colourOfClass(1), &picture.pixels[picture.placeOf(row, column)]);
    }
    return picture;
}

} // namespace

Colour colourOfClass(std::size_t label)
{
    static constexpr auto colours = std::to_array<Colour>({{230, 159, 0},
                                                           {86, 180, 233},
                                                           {0, 158, 115},
                                                           {240, 228, 66},
                                                           {204, 121, 167},
                                                           {213, 94, 0},
                                                           {130, 140, 255}});
    return colours.at(label % colours.size());
}

std::optional<Image> photoOf(const Samples& samples, std::size_t sample)
{
    if (samples.isText(sample) || kindOfFile(samples.fileOf(sample)) != InputFileKind::Image)
        return std::nullopt;
    return orRefuse(loadImage(samples.fileOf(sample)));
}

Image withBoxes(Image photo, std::span<const Detection> detections)
{
    constexpr std::size_t pixelsForOneOfLine = 200;
    const std::size_t line = 1 + std::max(photo.height, photo.width) / pixelsForOneOfLine;
    const auto within = [](float place, std::size_t length) {
        return static_cast<std::size_t>(std::clamp(place, 0.0F, static_cast<float>(length)));
    };
    for (const Detection& box : detections) {
        const std::size_t left = within(box.left, photo.width);
        const std::size_t right = within(box.right, photo.width);
        const std::size_t top = within(box.top, photo.height);
        const std::size_t bottom = within(box.bottom, photo.height);
        for (std::size_t row = top; row < bottom; ++row) {
            for (std::size_t column = left; column < right; ++column) {
                if (std::min({row - top, bottom - 1 - row, column - left, right - 1 - column}) <
                    line)
                    std::ranges::copy(colourOfClass(box.label),
                                      &photo.pixels[photo.placeOf(row, column)]);
            }
        }
    }
    return photo;
}

Image pictureOf(AnswerKind kind, const Answer& answer)
{
    if (kind == AnswerKind::Sound)
        return waveformOf(answer.numbers);
    Image picture = blankFor(answer, 3);
    const std::size_t area = picture.height * picture.width;
    if (kind == AnswerKind::Mask) {
        for (std::size_t pixel = 0; pixel < area; ++pixel) {
            if (const float label = answer.numbers[pixel]; label > 0)
                std::ranges::copy(colourOfClass(static_cast<std::size_t>(label)),
                                  &picture.pixels[3 * pixel]);
        }
        return picture;
    }
    const auto [black, white] = rangeOf(answer);
    for (std::size_t place = 0; place < picture.pixels.size(); ++place) {
        const std::size_t plane = answer.dims.front() == 3 ? place % 3 : 0;
        picture.pixels[place] =
            levelOfShare((answer.numbers[plane * area + place / 3] - black) / (white - black));
    }
    return picture;
}

std::optional<Image> differenceOf(AnswerKind kind, const Answer& answer, const Answer& source)
{
    if (answer.dims != source.dims)
        return std::nullopt;
    if (kind == AnswerKind::Sound) {
        std::vector<float> gaps(answer.numbers.size());
        std::ranges::transform(answer.numbers, source.numbers, gaps.begin(), std::minus());
        return waveformOf(gaps);
    }
    Image picture = blankFor(answer, 3);
    std::vector<float> gaps(picture.height * picture.width);
    for (std::size_t place = 0; place < answer.numbers.size(); ++place) {
        const float gap = std::abs(answer.numbers[place] - source.numbers[place]);
        float& worst = gaps[place % gaps.size()];
        worst = std::max(worst, kind == AnswerKind::Mask ? std::min(gap, 1.0F) : gap);
    }
    const float widest = std::ranges::max(gaps);
    for (std::size_t place = 0; widest > 0 && place < picture.pixels.size(); ++place)
        picture.pixels[place] = levelOfShare(gaps[place / 3] / widest);
    return picture;
}

Sound soundOf(const Answer& answer, const Setup& setup)
{
    constexpr std::int64_t usualRate = 16'000;
    return {answer.numbers, 1, setup.sampleRate.value_or(usualRate)};
}

} // namespace fixpoint
