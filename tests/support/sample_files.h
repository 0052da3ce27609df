#pragma once

#include "core/io/arrays/image.h"
#include "core/ir/model.h"

#include <array>

// Small model folders, and samples for them.

namespace fixpoint::test {

using Rgb = std::array<std::uint8_t, 3>;

Image plainPhoto(std::size_t height, std::size_t width, Rgb colour);
// Each makes the folders on the way.
void writeBytes(const std::filesystem::path& file, std::string_view bytes);
void writePhoto(const std::filesystem::path& file, const Image& photo);
/// Gives the model as it is read back, with its file.
Model writeModel(const std::filesystem::path& file, const Model& model);

/// Names the colour in the middle of a photo: red, green, blue, yellow, cyan or magenta. Its folder
/// has the labels and a pre-processing in ResNet's style.
Model writeColourClassifier(const std::filesystem::path& folder);
/// red/a.png, red/b.png, which is blue around a red middle, and green/c.png, which is blue.
void writeColourPhotos(const std::filesystem::path& folder);

/// Gives one output in YOLOv8's style for an image of 32 by 32. Its best box is of class 1, from
/// (4, 8) to (12, 24), and hides a second. A third, from (20, 20) to (28, 28), is of class 0.
Model joinedDetector();

/// With the words "<end>", "one", "two", "three" and "four", which are the tokens 0 to 4.
void writeTokenizer(const std::filesystem::path& folder);

} // namespace fixpoint::test
