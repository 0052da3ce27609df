#include "core/io/arrays/media_file.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <png.h>
#include <turbojpeg.h>

#include <algorithm>
#include <ranges>
#include <sndfile.hh>

namespace fixpoint {
namespace {

constexpr std::int64_t mostPixels = 1 << 26;
constexpr std::int64_t mostSamples = 1 << 26;

std::string roomForPixels(std::int64_t height, std::int64_t width)
{
    if (height * width > mostPixels)
        refuse("it has more than {} pixels", mostPixels);
    return std::string(static_cast<std::size_t>(height * width * 3), '\0');
}

Tensor decodePng(const std::string& bytes)
{
    png_image image{.version = PNG_IMAGE_VERSION};
    const std::unique_ptr<png_image, void (*)(png_image*)> owner(&image, png_image_free);
    if (!png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()))
        refuse("{}", printable(image.message));
    image.format = PNG_FORMAT_RGB;
    std::string pixels = roomForPixels(image.height, image.width);
    if (!png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr))
        refuse("{}", printable(image.message));
    return tensorOfRaw(DType::UInt8, {image.height, image.width, 3}, std::move(pixels));
}

Tensor decodeJpeg(const std::string& bytes)
{
    const std::unique_ptr<void, void (*)(void*)> decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    if (tj3DecompressHeader(decoder.get(), data, bytes.size()) != 0)
        refuse("{}", printable(tj3GetErrorStr(decoder.get())));
    const int height = tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT);
    const int width = tj3Get(decoder.get(), TJPARAM_JPEGWIDTH);
    std::string pixels = roomForPixels(height, width);
    if (tj3Decompress8(decoder.get(), data, bytes.size(),
                       reinterpret_cast<unsigned char*>(pixels.data()), 0, TJPF_RGB) != 0)
        refuse("{}", printable(tj3GetErrorStr(decoder.get())));
    return tensorOfRaw(DType::UInt8, {height, width, 3}, std::move(pixels));
}

} // namespace

Result<Tensor> loadImage(const std::filesystem::path& path)
{
    return readFile(path, 4 * mostPixels).and_then([&](const std::string& bytes) -> Result<Tensor> {
        const bool isPng = lowerCase(path.extension().string()) == ".png";
        Result<Tensor> image =
            attempt([&] { return isPng ? decodePng(bytes) : decodeJpeg(bytes); });
        if (!image)
            return failure("Cannot read {}: {}", inQuotes(path.string()), image.error().message);
        return image;
    });
}

Result<Sound> loadSound(const std::filesystem::path& path)
{
    SndfileHandle file(path.c_str());
    if (file.error() != 0)
        return failure("Cannot read {}: {}", inQuotes(path.string()), file.strError());
    if (file.frames() > mostSamples / file.channels())
        return failure("{} has more than {} samples", inQuotes(path.string()), mostSamples);
    std::vector<double> interleaved(static_cast<std::size_t>(file.frames() * file.channels()));
    file.readf(interleaved.data(), file.frames());
    Sound sound{.rate = file.samplerate()};
    for (const auto frame : interleaved | std::views::chunk(file.channels()))
        sound.samples.push_back(std::ranges::fold_left(frame, 0.0, std::plus{}) / file.channels());
    return sound;
}

} // namespace fixpoint
