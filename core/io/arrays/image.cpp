#include "core/io/arrays/image.h"

#include "core/support/refuse.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace fixpoint {
namespace {

constexpr std::size_t mostPixels = 1U << 27U;

/// Pillow sums in fixed point, with this many binary places.
constexpr int weightBits = 22;
constexpr std::int32_t halfLevel = 1 << (weightBits - 1);

double filterAt(ResizeFilter filter, double distance)
{
    const double x = std::abs(distance);
    if (filter == ResizeFilter::Bilinear)
        return std::max(1 - x, 0.0);
    // Keys' cubic, with a = -0.5.
    if (x < 1)
        return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

/// The run of old pixels that make one new pixel.
struct Taps {
    std::size_t first = 0;
    std::vector<std::int32_t> weights;
};

Taps tapsFor(std::size_t position, std::size_t oldLength, std::size_t length, ResizeFilter filter)
{
    const double step = static_cast<double>(oldLength) / static_cast<double>(length);
    const double stretch = std::max(step, 1.0);
    const double reach = (filter == ResizeFilter::Bilinear ? 1 : 2) * stretch;
    const double centre = (static_cast<double>(position) + 0.5) * step;
    const auto nearestEdge = [&](double place) {
        return std::min(static_cast<std::size_t>(std::max(std::floor(place + 0.5), 0.0)),
                        oldLength);
    };
    Taps taps{nearestEdge(centre - reach)};
    std::vector<double> shares;
    for (std::size_t old = taps.first; old < nearestEdge(centre + reach); ++old)
        shares.push_back(filterAt(filter, (static_cast<double>(old) - centre + 0.5) / stretch));
    const double total = std::ranges::fold_left(shares, 0.0, std::plus{});
    for (const double share : shares)
        taps.weights.push_back(
            static_cast<std::int32_t>(std::lround(std::ldexp(share / total, weightBits))));
    return taps;
}

std::uint8_t levelOfSum(std::int32_t sum)
{
    return static_cast<std::uint8_t>(std::clamp(sum >> weightBits, 0, 255));
}

/// Each new row is a weighted sum of whole old ones, which the compiler can vectorise.
Image withHeight(const Image& image, std::size_t height, ResizeFilter filter)
{
    Image result = Image::blank(height, image.width, image.channels);
    std::vector<std::int32_t> sums(image.width * image.channels);
    for (std::size_t row = 0; row < height; ++row) {
        const Taps taps = tapsFor(row, image.height, height, filter);
        std::ranges::fill(sums, halfLevel);
        for (std::size_t old = taps.first; const std::int32_t weight : taps.weights) {
            const std::uint8_t* levels = &image.pixels[image.placeOf(old++, 0)];
            for (std::int32_t& sum : sums)
                sum += weight * *levels++;
        }
        std::ranges::transform(sums, &result.pixels[result.placeOf(row, 0)], levelOfSum);
    }
    return result;
}

template <std::size_t Channels>
Image withWidth(const Image& image, std::size_t width, ResizeFilter filter)
{
    Image result = Image::blank(image.height, width, Channels);
    std::vector<Taps> columns;
    for (std::size_t column = 0; column < width; ++column)
        columns.push_back(tapsFor(column, image.width, width, filter));
    std::uint8_t* next = result.pixels.data();
    for (std::size_t row = 0; row < image.height; ++row) {
        for (const Taps& taps : columns) {
            std::array<std::int32_t, Channels> sums{};
            const std::uint8_t* levels = &image.pixels[image.placeOf(row, taps.first)];
            for (const std::int32_t weight : taps.weights) {
                for (std::int32_t& sum : sums)
                    sum += weight * *levels++;
            }
            for (const std::int32_t sum : sums)
                *next++ = levelOfSum(sum + halfLevel);
        }
    }
    return result;
}

} // namespace

Image Image::blank(std::size_t height, std::size_t width, std::size_t channels)
{
    if (height == 0 || width == 0 || height > mostPixels / width)
        refuse("an image must have from 1 to {} pixels, not {} by {}", mostPixels, width, height);
    return {height, width, channels, std::vector<std::uint8_t>(height * width * channels)};
}

Image resized(const Image& image, std::size_t height, std::size_t width, ResizeFilter filter)
{
    if (height == image.height && width == image.width)
        return image;
    const auto pass = image.channels == 1 ? withWidth<1> : withWidth<3>;
    return withHeight(pass(image, width, filter), height, filter);
}

Image inGrey(const Image& colours)
{
    Image grey = Image::blank(colours.height, colours.width, 1);
    for (const std::uint8_t* colour = colours.pixels.data(); std::uint8_t& pixel : grey.pixels) {
        // The luma of ITU-R 601, in 65,536ths.
        pixel = static_cast<std::uint8_t>(
            (19'595 * colour[0] + 38'470 * colour[1] + 7'471 * colour[2] + 32'768) / 65'536);
        colour += colours.channels;
    }
    return grey;
}

Image upright(Image image, int orientation)
{
    if (orientation < 2 || orientation > 8)
        return image;
    const bool swapsAxes = orientation >= 5;
    const bool startsAtBottom = std::ranges::contains(std::array{3, 4, 6, 7}, orientation);
    const bool startsAtRight = std::ranges::contains(std::array{2, 3, 7, 8}, orientation);
    Image result = swapsAxes ? Image::blank(image.width, image.height, image.channels)
                             : Image::blank(image.height, image.width, image.channels);
    for (std::size_t row = 0; row < image.height; ++row) {
        for (std::size_t column = 0; column < image.width; ++column) {
            const std::size_t down = startsAtBottom ? image.height - 1 - row : row;
            const std::size_t across = startsAtRight ? image.width - 1 - column : column;
            const std::size_t place =
                swapsAxes ? result.placeOf(across, down) : result.placeOf(down, across);
            std::copy_n(&image.pixels[image.placeOf(row, column)], image.channels,
                        &result.pixels[place]);
        }
    }
    return result;
}

} // namespace fixpoint
