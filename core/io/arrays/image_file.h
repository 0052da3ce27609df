#pragma once

#include "core/io/arrays/image.h"
#include "core/support/bytes.h"

namespace fixpoint {

/// Whether the first bytes are those of PNG or JPEG.
bool startsAsImage(const Bytes& bytes);
/// A PNG or JPEG file, whatever its name, as Pillow's `convert("RGB")` gives it, and upright.
Result<Image> loadImage(const std::filesystem::path& path);
/// For an image in colour.
Result<std::string> encodePng(const Image& image);

} // namespace fixpoint
