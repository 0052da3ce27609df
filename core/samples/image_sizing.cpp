#include "core/samples/image_sizing.h"

#include <algorithm>
#include <cmath>

namespace fixpoint {
namespace {

/// The grey with which the YOLO family is trained.
constexpr std::uint8_t paddingLevel = 114;

/// The longer side is rounded down, and the shorter to the nearest.
Extent withShorterSide(Extent photo, double shorterSide)
{
    const auto [shorter, longer] = std::minmax(photo.height, photo.width);
    const auto newShorter = std::max<std::int64_t>(std::llround(shorterSide), 1);
    if (newShorter == shorter)
        return photo;
    const auto newLonger =
        std::max<std::int64_t>(static_cast<std::int64_t>(shorterSide * static_cast<double>(longer) /
                                                         static_cast<double>(shorter)),
                               1);
    return photo.height <= photo.width ? Extent{newShorter, newLonger}
                                       : Extent{newLonger, newShorter};
}

Extent inProportion(Extent photo, const ImageSizing& sizing)
{
    const auto [shorter, longer] = std::minmax(photo.height, photo.width);
    auto side = static_cast<double>(sizing.shorterSide > 0 ? sizing.shorterSide : shorter);
    if (sizing.longerSide > 0)
        side = std::min(side, static_cast<double>(sizing.longerSide * shorter) /
                                  static_cast<double>(longer));
    return withShorterSide(photo, side);
}

/// As large as fits into the size or, if it `covers`, as small as fills it.
Extent scaledTo(Extent photo, Extent size, bool covers)
{
    const bool isWider = photo.width * size.height > size.width * photo.height;
    if (isWider == covers)
        return {size.height, std::max<std::int64_t>(photo.width * size.height / photo.height, 1)};
    return {std::max<std::int64_t>(photo.height * size.width / photo.width, 1), size.width};
}

double inPhoto(double place, std::int64_t start, std::int64_t resized, std::int64_t photo)
{
    return (place + static_cast<double>(start)) * static_cast<double>(photo) /
           static_cast<double>(resized);
}

} // namespace

double Framing::rowInPhoto(double rowInWindow) const
{
    return inPhoto(rowInWindow, top, resized.height, photo.height);
}

double Framing::columnInPhoto(double columnInWindow) const
{
    return inPhoto(columnInWindow, left, resized.width, photo.width);
}

Extent extentOf(const Image& image)
{
    return {static_cast<std::int64_t>(image.height), static_cast<std::int64_t>(image.width)};
}

Framing framingOf(Extent photo, const ImageSizing& sizing)
{
    const Extent size = sizing.size;
    if (!size.isKnown())
        return {photo, inProportion(photo, sizing), inProportion(photo, sizing)};
    if (sizing.fit == ImageFit::Stretch)
        return {photo, size, size};
    if (sizing.fit == ImageFit::Pad)
        return {photo, scaledTo(photo, size, false), size};
    Extent resized = inProportion(photo, sizing);
    if (sizing.shorterSide == 0 || resized.height < size.height || resized.width < size.width)
        resized = scaledTo(photo, size, true);
    return {photo, resized, size, (resized.height - size.height) / 2,
            (resized.width - size.width) / 2};
}

Image framed(const Image& photo, const Framing& framing, ResizeFilter filter)
{
    const auto asSize = [](std::int64_t number) { return static_cast<std::size_t>(number); };
    Image whole =
        resized(photo, asSize(framing.resized.height), asSize(framing.resized.width), filter);
    if (framing.window == framing.resized)
        return whole;
    Image window =
        Image::blank(asSize(framing.window.height), asSize(framing.window.width), whole.channels);
    std::ranges::fill(window.pixels, paddingLevel);
    const std::size_t top = asSize(framing.top);
    const std::size_t left = asSize(framing.left);
    for (std::size_t row = 0; row < std::min(window.height, whole.height - top); ++row)
        std::copy_n(&whole.pixels[whole.placeOf(top + row, left)],
                    std::min(window.width, whole.width - left) * whole.channels,
                    &window.pixels[window.placeOf(row, 0)]);
    return window;
}

} // namespace fixpoint
