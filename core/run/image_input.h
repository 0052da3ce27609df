#pragma once

#include "core/io/arrays/image.h"
#include "core/ir/tensor.h"

namespace fixpoint {

struct ImageScaling {
    /// A float image is divided by 255, and then gets these, one for all channels or one for each.
    std::vector<double> mean{0};
    std::vector<double> deviation{1};
    bool isBlueFirst = false;
    ResizeFilter filter = ResizeFilter::Bicubic;

    /// For a mean and a deviation that are meant for pixels from 0 to this.
    void divideBy(double pixelRange);
    bool operator==(const ImageScaling&) const = default;
};

/// The height and the width that an input for an image fixes.
std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>> imageSidesOf(const Type& type);

/// An image in an input's size, layout and element type, once for each sample of a batch. A note
/// is a clause that starts with "it". Throws a Refusal where the input takes no image.
Tensor imageFor(const Type& type, Image image, const ImageScaling& scaling,
                std::vector<std::string>& notes);

} // namespace fixpoint
