#pragma once

#include <cstdint>
#include <vector>

// Pixels, and what Pillow does with them, to the last bit.

namespace fixpoint {

struct Image {
    std::size_t height = 0;
    std::size_t width = 0;
    /// 3 with red first, or 1 for grey.
    std::size_t channels = 3;
    /// Row by row, with the channels of a pixel together.
    std::vector<std::uint8_t> pixels;

    /// Black. Throws a Refusal where it would be too large.
    static Image blank(std::size_t height, std::size_t width, std::size_t channels);

    std::size_t placeOf(std::size_t row, std::size_t column) const
    {
        return (row * width + column) * channels;
    }
};

enum class ResizeFilter { Bicubic, Bilinear };

/// As `resize`, which widens the filter when it shrinks an image.
Image resized(const Image& image, std::size_t height, std::size_t width, ResizeFilter filter);
/// As `convert("L")`.
Image inGrey(const Image& colours);
/// As `exif_transpose`, for an EXIF orientation from 1 to 8. Any other changes nothing.
Image upright(Image image, int orientation);

} // namespace fixpoint
