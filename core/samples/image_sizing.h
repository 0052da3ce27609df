#pragma once

#include "core/io/arrays/image.h"
#include "fixpoint/setup.h"

// How a photo gets the size that a model wants, by the arithmetic of Hugging Face's processors.

namespace fixpoint {

using api::ImageFit;

/// In pixels. A side of 0 is open.
struct Extent {
    std::int64_t height = 0;
    std::int64_t width = 0;

    bool isKnown() const { return height > 0 && width > 0; }
    bool operator==(const Extent&) const = default;
};

struct ImageSizing {
    ImageFit fit = ImageFit::Stretch;
    /// What the model sees. Where it is open, the photo keeps its proportions.
    Extent size;
    /// What the shorter side is resized to, ahead of a crop or where the size is open; or 0.
    std::int64_t shorterSide = 0;
    /// What the longer side may then be at most; or 0.
    std::int64_t longerSide = 0;

    bool operator==(const ImageSizing&) const = default;
};

/// A photo is resized, and the model sees a window of that. Padding is a window that reaches past
/// the edges.
struct Framing {
    Extent photo;
    Extent resized;
    Extent window;
    std::int64_t top = 0;
    std::int64_t left = 0;

    double rowInPhoto(double rowInWindow) const;
    double columnInPhoto(double columnInWindow) const;
};

Extent extentOf(const Image& image);
Framing framingOf(Extent photo, const ImageSizing& sizing);
/// What the window shows. Throws a Refusal where that would be too large.
Image framed(const Image& photo, const Framing& framing, ResizeFilter filter);

} // namespace fixpoint
