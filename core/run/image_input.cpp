#include "core/run/image_input.h"

#include "core/ir/port_roles.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint {
namespace {

constexpr std::uint64_t mostImageElements = 1U << 29U;

struct ImageAxes {
    std::size_t channels = 0;
    /// The columns follow it.
    std::size_t rows = 0;

    bool hasChannelsLast() const { return channels > rows; }
};

std::optional<ImageAxes> imageAxesOf(const Shape& shape)
{
    const std::optional<std::size_t> axis = channelAxisOf(shape);
    if (!axis)
        return std::nullopt;
    const Dim channels = shape[*axis];
    // Without a name, an open axis of anything but a batch of images may well be the batch.
    const bool isOpenForColours =
        !channels.isNumber() && (shape.size() == 4 || roleOfDim(channels) == SizeRole::Channels);
    if (channels != 1 && channels != 3 && !isOpenForColours)
        return std::nullopt;
    return ImageAxes{*axis, *axis + 1 == shape.size() ? shape.size() - 3 : *axis + 1};
}

/// What each of a channel's 256 levels becomes.
std::vector<double> levelsOf(std::size_t channel, DType dtype, const ImageScaling& scaling)
{
    const double mean = scaling.mean[channel % scaling.mean.size()];
    const double deviation = scaling.deviation[channel % scaling.deviation.size()];
    std::vector<double> levels;
    for (int level = 0; level <= UINT8_MAX; ++level) {
        if (isFloat(dtype))
            levels.push_back((level / 255.0 - mean) / deviation);
        else
            levels.push_back(dtype == DType::Int8 ? level + INT8_MIN : level);
    }
    return levels;
}

void checkScaling(const ImageScaling& scaling, std::size_t channels, DType dtype)
{
    for (const std::vector<double>& numbers : {scaling.mean, scaling.deviation}) {
        if (numbers.size() != 1 && numbers.size() != channels)
            refuse("the mean and the deviation need one number, or {}", channels);
    }
    if (std::ranges::contains(scaling.deviation, 0))
        refuse("a deviation cannot be 0");
    const ImageScaling none;
    if (!isFloat(dtype) && (scaling.mean != none.mean || scaling.deviation != none.deviation))
        refuse("a mean and a deviation are for floats, but the input is {}", dtype);
}

} // namespace

void ImageScaling::divideBy(double pixelRange)
{
    for (std::vector<double>* numbers : {&mean, &deviation}) {
        for (double& number : *numbers)
            number /= pixelRange;
    }
}

std::pair<std::optional<std::int64_t>, std::optional<std::int64_t>> imageSidesOf(const Type& type)
{
    const std::optional<ImageAxes> axes = type.shape.and_then(imageAxesOf);
    if (!axes)
        return {};
    return {(*type.shape)[axes->rows].number(), (*type.shape)[axes->rows + 1].number()};
}

Tensor imageFor(const Type& type, Image image, const ImageScaling& scaling,
                std::vector<std::string>& notes)
{
    const Shape shape = type.shape.value_or(Shape{});
    const std::optional<ImageAxes> axes = imageAxesOf(shape);
    if (!axes)
        refuse("it is an image, but the input is {}, without an axis of 1 or 3 channels", type);
    if (!(isFloat(type.dtype) || isInteger(type.dtype)) || bitWidth(type.dtype) < 8)
        refuse("it is an image, whose pixels do not fit into {}", type.dtype);

    std::vector<std::int64_t> dims(shape.size(), 1);
    dims[axes->channels] = 3;
    dims[axes->rows] = static_cast<std::int64_t>(image.height);
    dims[axes->rows + 1] = static_cast<std::int64_t>(image.width);
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        dims[axis] = shape[axis].number().value_or(dims[axis]);
    const std::uint64_t count = elementCount({.dims = dims}).value_or(UINT64_MAX);
    if (count > mostImageElements)
        refuse("the input would have more than {} elements", mostImageElements);

    if (dims[axes->channels] == 1)
        image = inGrey(image);
    checkScaling(scaling, image.channels, type.dtype);
    image = resized(image, static_cast<std::size_t>(dims[axes->rows]),
                    static_cast<std::size_t>(dims[axes->rows + 1]), scaling.filter);
    if (type.dtype == DType::Int8)
        notes.emplace_back("it is shifted down by 128, to fit into int8");

    const std::size_t area = image.height * image.width;
    std::vector<double> reals(count);
    for (std::size_t channel = 0; channel < image.channels; ++channel) {
        const std::vector<double> levels = levelsOf(channel, type.dtype, scaling);
        const std::size_t colour = scaling.isBlueFirst ? image.channels - 1 - channel : channel;
        for (std::size_t pixel = 0; pixel < area; ++pixel) {
            const std::size_t first =
                axes->hasChannelsLast() ? pixel * image.channels + channel : channel * area + pixel;
            for (std::size_t place = first; place < count; place += image.pixels.size())
                reals[place] = levels[image.pixels[pixel * image.channels + colour]];
        }
    }
    return tensorOfReals(type.dtype, dims, reals);
}

} // namespace fixpoint
