#include "core/io/arrays/image_file.h"

#include "core/support/refuse.h"
#include "core/support/text.h"

#include <jpeglib.h>
#include <libexif/exif-data.h>
#include <png.h>

#include <array>
#include <cstdio>
// It needs the header above.
#include <jerror.h>

// Both libraries want an error handler that does not return. Ours throw.

namespace fixpoint {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t largestImageFile = 1U << 29U;
constexpr std::string_view pngMark = "\x89PNG";
constexpr std::string_view jpegMark = "\xff\xd8\xff";
constexpr std::string_view exifMark = "Exif\0\0"sv;

/// 1, which is upright, where the block does not tell.
int orientationIn(std::string_view exif)
{
    const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
        exif_data_new_from_data(reinterpret_cast<const unsigned char*>(exif.data()),
                                static_cast<unsigned>(exif.size())),
        exif_data_unref);
    const ExifEntry* entry =
        data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2)
        return 1;
    return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

class PngDecoder {
public:
    explicit PngDecoder(std::string_view bytes)
        : rest_(bytes),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail,
                                      [](png_structp, png_const_charp /*warning*/) {})),
          info_(png_create_info_struct(png_))
    {
        png_set_read_fn(png_, &rest_, take);
    }
    PngDecoder(const PngDecoder&) = delete;
    PngDecoder& operator=(const PngDecoder&) = delete;
    ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

    /// The stored colours: neither alpha nor gamma changes them.
    Image decode()
    {
        png_read_info(png_, info_);
        png_set_expand(png_);
        png_set_strip_16(png_);
        png_set_strip_alpha(png_);
        png_set_gray_to_rgb(png_);
        png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        Image image =
            Image::blank(png_get_image_height(png_, info_), png_get_image_width(png_, info_), 3);
        std::vector<png_bytep> rows;
        for (std::size_t row = 0; row < image.height; ++row)
            rows.push_back(&image.pixels[image.placeOf(row, 0)]);
        png_read_image(png_, rows.data());
        // EXIF may follow the pixels. These are whole by now, whatever else is wrong with the end.
        std::ignore = attempt([&] { png_read_end(png_, info_); });
        return upright(std::move(image), orientation());
    }

private:
    [[noreturn]] static void fail(png_structp /*png*/, png_const_charp message)
    {
        refuse("{}", printable(message));
    }

    static void take(png_structp png, png_bytep into, std::size_t count)
    {
        auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
        if (rest.size() < count)
            refuse("it is cut short");
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(into), count));
    }

    int orientation() const
    {
        png_uint_32 size = 0;
        png_bytep exif = nullptr;
        if (png_get_eXIf_1(png_, info_, &size, &exif) == 0)
            return 1;
        return orientationIn(std::string(exifMark).append(reinterpret_cast<char*>(exif), size));
    }

    std::string_view rest_;
    png_structp png_;
    png_infop info_;
};

/// The inks are stored inverted, as Adobe writes them.
Image coloursOfInks(const Image& inks)
{
    Image image = Image::blank(inks.height, inks.width, 3);
    for (std::size_t pixel = 0; pixel < image.height * image.width; ++pixel) {
        const std::uint8_t* ink = &inks.pixels[4 * pixel];
        for (std::size_t channel = 0; channel < 3; ++channel)
            image.pixels[3 * pixel + channel] =
                static_cast<std::uint8_t>((ink[channel] * ink[3] + 127) / 255);
    }
    return image;
}

class JpegDecoder {
public:
    explicit JpegDecoder(std::string_view bytes)
    {
        jpeg_.err = jpeg_std_error(&errors_);
        errors_.error_exit = fail;
        errors_.emit_message = warn;
        jpeg_create_decompress(&jpeg_);
        jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    }
    JpegDecoder(const JpegDecoder&) = delete;
    JpegDecoder& operator=(const JpegDecoder&) = delete;
    ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

    Image decode()
    {
        jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, UINT16_MAX);
        jpeg_read_header(&jpeg_, TRUE);
        const bool hasInks = jpeg_.num_components == 4;
        jpeg_.out_color_space = hasInks ? JCS_CMYK : JCS_RGB;
        Image image = Image::blank(jpeg_.image_height, jpeg_.image_width, hasInks ? 4 : 3);
        jpeg_start_decompress(&jpeg_);
        while (jpeg_.output_scanline < jpeg_.output_height) {
            JSAMPROW row = &image.pixels[image.placeOf(jpeg_.output_scanline, 0)];
            jpeg_read_scanlines(&jpeg_, &row, 1);
        }
        return upright(hasInks ? coloursOfInks(image) : std::move(image), orientation());
    }

private:
    [[noreturn]] static void fail(j_common_ptr jpeg)
    {
        std::array<char, JMSG_LENGTH_MAX> message{};
        jpeg->err->format_message(jpeg, message.data());
        refuse("{}", printable(message.data()));
    }

    /// libjpeg would fill what is missing with grey. It gets over all else that it warns of.
    static void warn(j_common_ptr jpeg, int /*level*/)
    {
        if (jpeg->err->msg_code == JWRN_JPEG_EOF)
            refuse("it is cut short");
    }

    int orientation() const
    {
        for (const auto* marker = jpeg_.marker_list; marker; marker = marker->next) {
            const std::string_view block(reinterpret_cast<char*>(marker->data),
                                         marker->data_length);
            if (block.starts_with(exifMark))
                return orientationIn(block);
        }
        return 1;
    }

    jpeg_error_mgr errors_{};
    jpeg_decompress_struct jpeg_{};
};

Image decodeImage(std::string_view bytes)
{
    if (bytes.starts_with(pngMark))
        return PngDecoder(bytes).decode();
    if (bytes.starts_with(jpegMark))
        return JpegDecoder(bytes).decode();
    refuse("it is neither PNG nor JPEG; convert it to one of these");
}

} // namespace

bool startsAsImage(const Bytes& bytes)
{
    const std::string start = bytes.slice(0, pngMark.size()).readAll().value_or("");
    return start.starts_with(pngMark) || start.starts_with(jpegMark);
}

Result<Image> loadImage(const std::filesystem::path& path)
{
    return readFile(path, largestImageFile).and_then([&](std::string_view bytes) -> Result<Image> {
        Result<Image> image = attempt([&] { return decodeImage(bytes); });
        if (!image)
            return failure("Cannot read {}: {}", inQuotes(path.string()), image.error().message);
        return image;
    });
}

Result<std::string> encodePng(const Image& image)
{
    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(image.width),
                  .height = static_cast<png_uint_32>(image.height),
                  .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) ==
        0)
        return failure("Cannot encode a picture: {}", png.message);
    bytes.resize(size);
    return bytes;
}

} // namespace fixpoint
