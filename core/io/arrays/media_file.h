#pragma once

#include "core/ir/tensor.h"

namespace fixpoint {

/// A PNG or JPEG file as uint8[height, width, 3], red first.
Result<Tensor> loadImage(const std::filesystem::path& path);

struct Sound {
    /// From -1 to 1, and the mean of all channels.
    std::vector<double> samples;
    int rate = 0;
};

Result<Sound> loadSound(const std::filesystem::path& path);

} // namespace fixpoint
