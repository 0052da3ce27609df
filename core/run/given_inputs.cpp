#include "core/run/given_inputs.h"

#include "core/infer/analysis.h"
#include "core/io/arrays/media_file.h"
#include "core/io/arrays/npz_file.h"
#include "core/io/arrays/tensor_file.h"
#include "core/ir/type_text.h"
#include "core/run/sample_inputs.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/tensor/tensor_text.h"

#include <cmath>
#include <numeric>
#include <ranges>

namespace fixpoint {
namespace {

bool isFill(std::string_view text)
{
    return text == "zeros" || text == "ones" || text == "count";
}

/// Bilinear, between the centres of the pixels.
double pixelAt(std::span<const double> pixels, const Tensor& image, double y, double x,
               std::int64_t channel)
{
    const auto at = [&](double row, double column) {
        const auto place = [](double position, std::int64_t size) {
            return std::clamp<std::int64_t>(static_cast<std::int64_t>(position), 0, size - 1);
        };
        return pixels[static_cast<std::size_t>(
            (place(row, image.dims[0]) * image.dims[1] + place(column, image.dims[1])) * 3 +
            channel)];
    };
    y = y * static_cast<double>(image.dims[0]) - 0.5;
    x = x * static_cast<double>(image.dims[1]) - 0.5;
    const double top = std::floor(y);
    const double left = std::floor(x);
    return std::lerp(std::lerp(at(top, left), at(top, left + 1), x - left),
                     std::lerp(at(top + 1, left), at(top + 1, left + 1), x - left), y - top);
}

Tensor imageFor(const Type& type, const Tensor& image, const ImageScaling& scaling)
{
    const Shape shape = type.shape.value_or(Shape{});
    const auto holdsColours = [](Dim dim) { return dim == 1 || dim == 3; };
    if (shape.size() < 3 || (!holdsColours(shape.back()) && !holdsColours(shape.end()[-3])))
        refuse("it is an image, but the input is {}, without an axis of 1 or 3 channels", type);
    const bool hasColoursLast = !holdsColours(shape.end()[-3]);
    const std::size_t rows = shape.size() - (hasColoursLast ? 3 : 2);
    Tensor result{type.dtype};
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        result.dims.push_back(shape[axis].number().value_or(
            axis == rows || axis == rows + 1 ? image.dims[axis - rows] : 1));
    const std::int64_t height = result.dims[rows];
    const std::int64_t width = result.dims[rows + 1];
    const std::int64_t channels = hasColoursLast ? result.dims.back() : result.dims[rows - 1];
    for (const std::vector<double>& numbers : {scaling.mean, scaling.deviation}) {
        if (numbers.size() != 1 && std::ssize(numbers) != channels)
            refuse("the mean and the deviation need one number, or {}", channels);
    }
    const std::vector<double> pixels = orRefuse(realsOf(image));
    std::vector<double> reals(elementCount(result).value_or(0));
    for (std::int64_t index = 0; double& real : reals) {
        const std::int64_t channel = (hasColoursLast ? index : index / height / width) % channels;
        const std::int64_t pixel = (hasColoursLast ? index / channels : index) % (height * width);
        const std::int64_t row = pixel / width;
        const auto colour = [&](std::int64_t which) {
            return pixelAt(
                pixels, image, (static_cast<double>(row) + 0.5) / static_cast<double>(height),
                (static_cast<double>(pixel % width) + 0.5) / static_cast<double>(width), which);
        };
        const auto own = [&](const std::vector<double>& numbers) {
            return numbers[static_cast<std::size_t>(channel) % numbers.size()];
        };
        real = channels == 1 ? 0.299 * colour(0) + 0.587 * colour(1) + 0.114 * colour(2)
                             : colour(scaling.isBlueFirst ? 2 - channel : channel);
        real = isFloat(type.dtype) ? (real / 255 - own(scaling.mean)) / own(scaling.deviation)
                                   : std::round(real);
        ++index;
    }
    return tensorOfReals(type.dtype, result.dims, reals);
}

/// The samples run along the last open axis, or else the longest, and are cut or padded to fit.
Tensor soundFor(const Type& type, Sound sound)
{
    const Shape shape = type.shape.value_or(Shape{Dim()});
    if (shape.empty() || !isFloat(type.dtype))
        refuse("it is a sound, but the input is {}", type);
    const auto lengthOf = [](Dim dim) { return dim.number().value_or(INT64_MAX); };
    const auto reversed = shape | std::views::reverse;
    const Dim* time = &*std::ranges::max_element(reversed, {}, lengthOf);
    Tensor result{type.dtype};
    for (const Dim& dim : shape)
        result.dims.push_back(dim.number().value_or(&dim == time ? std::ssize(sound.samples) : 1));
    sound.samples.resize(elementCount(result).value_or(0));
    return tensorOfReals(type.dtype, result.dims, sound.samples);
}

Tensor typedFor(const Type& type, std::string_view text)
{
    const std::optional<std::vector<std::int64_t>> dims = type.shape.and_then(numbersOf);
    Tensor tensor =
        orRefuse(parseTensor(text, {type.dtype, dims.value_or(std::vector{INT64_C(0)})}));
    if (tensor.dims.size() < type.rank().value_or(0))
        tensor.dims.insert(tensor.dims.begin(), type.rank().value_or(0) - tensor.dims.size(), 1);
    return tensor;
}

std::string quotedSource(std::string_view text)
{
    return inQuotes(elided(text, 200));
}

class InputReader {
public:
    InputReader(const Model& model, const Bindings& bindings, const InputSources& sources)
        : types_(Inferencer().types(model, {.bindings = bindings})), sources_(sources)
    {
    }

    GivenInputs read() &&
    {
        for (const auto& [name, text] : sources_.texts) {
            if (!isFill(text))
                add(name, quotedSource(text),
                    [&](const Type& type) { return tensorFor(name, type, text); });
        }
        if (!sources_.archive.empty())
            addArchive();
        for (const auto& [name, tensor] : sources_.arrays)
            add(name, "the array", [&](const Type& /*type*/) { return tensor; });
        for (const auto& [name, text] : sources_.texts) {
            if (isFill(text))
                add(name, quotedSource(text),
                    [&](const Type& /*open*/) { return filled(name, text); });
        }
        return std::move(given_);
    }

private:
    ValueId inputNamed(std::string_view name) const
    {
        const ValueId value = types_.index().findValue(name);
        return value && types_.model().values[value].graph == Model::mainGraph &&
                       types_.index().definition(value).isInput()
                   ? value
                   : ValueId{};
    }

    void addArchive()
    {
        for (const auto& [key, tensor] : orRefuse(loadNpz(sources_.archive))) {
            const std::string name = inputNamed("/" + key) ? "/" + key : key;
            if (!inputNamed(name))
                given_.notes.push_back(
                    fmt::format("The array {} is no input, and is left out.", inQuotes(name)));
            else if (!sources_.texts.contains(name))
                add(name, quotedSource(sources_.archive.string()),
                    [&](const Type& /*type*/) { return tensor; });
        }
    }

    void add(const std::string& name, std::string_view source,
             const std::function<Tensor(const Type&)>& make)
    {
        if (!inputNamed(name))
            refuse("The model has no input called {}", inQuotes(name));
        const Type& type = types_.type(inputNamed(name));
        const Result<Tensor> tensor = attempt([&] { return fitted(name, make(type), type); });
        if (!tensor)
            refuse("The input {} cannot come from {}: {}", inQuotes(name), source,
                   tensor.error().message);
        given_.tensors[name] = *tensor;
    }

    Tensor tensorFor(const std::string& name, const Type& type, const std::string& text)
    {
        const std::string ending = lowerCase(std::filesystem::path(text).extension().string());
        if (ending == ".png" || ending == ".jpg" || ending == ".jpeg")
            return imageFor(type, orRefuse(loadImage(text)), sources_.images);
        if (ending == ".wav") {
            Sound sound = orRefuse(loadSound(text));
            given_.notes.push_back(fmt::format("{} has {} samples a second, and is not resampled.",
                                               inQuotes(name), sound.rate));
            return soundFor(type, std::move(sound));
        }
        std::error_code ignored;
        if (ending == ".npy" || ending == ".pb" || std::filesystem::exists(text, ignored))
            return orRefuse(loadTensor(text));
        return typedFor(type, text);
    }

    Tensor filled(const std::string& name, std::string_view fill) const
    {
        const Bindings sizes =
            orRefuse(sampleSizes(types_.model(), types_.options().bindings, given_.tensors));
        const Tensor* stored = types_.index().initializerOf(inputNamed(name));
        const Tensor like =
            stored ? *stored
                   : orRefuse(sampleInputs(Inferencer().types(types_.model(), {.bindings = sizes}),
                                           given_.tensors, 0))[name];
        std::vector<double> reals(elementCount(like).value_or(0), fill == "ones" ? 1 : 0);
        if (fill == "count" && !like.dims.empty() && !reals.empty()) {
            for (const auto row : reals | std::views::chunk(like.dims.back()))
                std::iota(row.begin(), row.end(), 0);
        }
        return tensorOfReals(like.dtype, like.dims, reals);
    }

    Tensor fitted(const std::string& name, const Tensor& tensor, const Type& type)
    {
        const auto fits = [](Dim dim, std::int64_t size) {
            return dim.number().value_or(size) == size;
        };
        const bool converts = isFloat(type.dtype)
                                  ? tensor.dtype != DType::String
                                  : isInteger(type.dtype) && isInteger(tensor.dtype);
        const bool keepsType = type.dtype == tensor.dtype || type.dtype == DType::Unknown;
        if ((type.shape && !std::ranges::equal(*type.shape, tensor.dims, fits)) ||
            (!keepsType && !converts))
            refuse("it is {}, but the model takes {}", tensor.type(), type);
        if (keepsType)
            return tensor;
        const std::vector<double> reals = orRefuse(realsOf(tensor));
        Tensor result = tensorOfReals(type.dtype, tensor.dims, reals);
        if (isInteger(type.dtype) && orRefuse(realsOf(result)) != reals)
            refuse("not all of its numbers fit into {}", type.dtype);
        given_.notes.push_back(fmt::format("The input {} is converted from {} to {}.",
                                           inQuotes(name), tensor.dtype, type.dtype));
        return result;
    }

    TypedGraph types_;
    const InputSources& sources_;
    GivenInputs given_;
};

} // namespace

Result<GivenInputs> readInputs(const Model& model, const Bindings& bindings,
                               const InputSources& sources)
{
    if (sources.texts.empty() && sources.archive.empty() && sources.arrays.empty())
        return GivenInputs{};
    return attempt([&] { return InputReader(model, bindings, sources).read(); });
}

} // namespace fixpoint
