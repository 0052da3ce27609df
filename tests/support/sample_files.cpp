#include "tests/support/sample_files.h"

#include "core/io/arrays/image_file.h"
#include "core/io/model_file.h"
#include "core/io/save.h"
#include "tests/support/editing.h"
#include "tests/support/models.h"

namespace fixpoint::test {

Image plainPhoto(std::size_t height, std::size_t width, Rgb colour)
{
    Image photo = Image::blank(height, width, 3);
    for (std::size_t place = 0; place < photo.pixels.size(); ++place)
        photo.pixels[place] = colour.at(place % 3);
    return photo;
}

void writeBytes(const std::filesystem::path& file, std::string_view bytes)
{
    std::filesystem::create_directories(file.parent_path());
    must(writeFile(file, bytes));
}

void writePhoto(const std::filesystem::path& file, const Image& photo)
{
    writeBytes(file, must(encodePng(photo)));
}

Model writeModel(const std::filesystem::path& file, const Model& model)
{
    std::filesystem::create_directories(file.parent_path());
    must(saveModel(model, file));
    return must(loadModel(file));
}

Model writeColourClassifier(const std::filesystem::path& folder)
{
    writeBytes(folder / "config.json", R"({"architectures": ["ResNetForImageClassification"],
        "id2label": {"0": "red, scarlet", "1": "green", "2": "blue", "3": "yellow", "4": "cyan",
                     "5": "<b>magenta"}})");
    writeBytes(folder / "preprocessor_config.json", R"({"crop_pct": 0.25, "resample": 3,
        "size": {"shortest_edge": 8}, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.25, 0.5, 0.5]})");
    return writeModel(folder / "model.onnx", modelFrom(R"(
        g (float[batch,3,height,width] pixel_values) => (float[batch,6] logits)
        <float[3,6] w = {1, -1, -1, 1, -1, 1,  -1, 1, -1, 1, 1, -1,  -1, -1, 1, -1, 1, 1}> {
            means = GlobalAveragePool (pixel_values)  row = Flatten (means)
            logits = MatMul (row, w) })"));
}

void writeColourPhotos(const std::filesystem::path& folder)
{
    writePhoto(folder / "red/a.png", plainPhoto(40, 60, {255, 0, 0}));
    Image ringed = plainPhoto(64, 96, {0, 0, 255});
    for (std::size_t row = 18; row < 46; ++row) {
        for (std::size_t column = 34; column < 62; ++column)
            std::ranges::copy(Rgb{230, 20, 0}, &ringed.pixels[ringed.placeOf(row, column)]);
    }
    writePhoto(folder / "red/b.png", ringed);
    writePhoto(folder / "green/c.png", plainPhoto(50, 33, {10, 20, 200}));
}

Model joinedDetector()
{
    return modelFrom(R"(g (float[1,3,32,32] images) => (float[1,6,32] output0)
        <float[1,6,3] few = {8, 8, 24,  16, 17, 24,  8, 8, 8,  16, 16, 8,  0, 0, 0.6,  0.9, 0.8, 0},
         int64[6] spare = {0, 0, 0, 0, 0, 29}, float zero = {0}> {
            all = Pad (few, spare)  mean = ReduceMean <keepdims = 0> (images)
            none = Mul (mean, zero)  output0 = Add (all, none) })",
                     12);
}

void writeTokenizer(const std::filesystem::path& folder)
{
    writeBytes(folder / "tokenizer.json", R"({"version": "1.0", "truncation": null, "padding": null,
        "added_tokens": [{"id": 0, "content": "<end>", "single_word": false, "lstrip": false,
                          "rstrip": false, "normalized": false, "special": true}],
        "normalizer": null, "pre_tokenizer": {"type": "WhitespaceSplit"}, "post_processor": null,
        "decoder": null,
        "model": {"type": "WordLevel", "unk_token": "<end>",
                  "vocab": {"<end>": 0, "one": 1, "two": 2, "three": 3, "four": 4}}})");
}

} // namespace fixpoint::test
