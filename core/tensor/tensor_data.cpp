#include "core/tensor/tensor_data.h"

#include "core/ir/small_floats.h"
#include "core/ir/type_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/wire/onnx_fields.h"
#include "core/wire/wire_reader.h"
#include "core/wire/wire_writer.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace fixpoint {
namespace {

static_assert(std::endian::native == std::endian::little);

DType partType(DType dtype)
{
    if (dtype == DType::Complex64)
        return DType::Float32;
    return dtype == DType::Complex128 ? DType::Float64 : dtype;
}

std::size_t widthOf(DType dtype)
{
    return static_cast<std::size_t>(bitWidth(partType(dtype)));
}

std::uint64_t bitsAt(std::string_view raw, std::size_t index, std::size_t width)
{
    std::uint64_t bits = 0;
    const std::size_t shift = index * width % 8;
    std::memcpy(&bits, raw.data() + index * width / 8, (shift + width + 7) / 8);
    return width < 8 ? bits >> shift & ((1U << width) - 1) : bits;
}

std::int64_t integerAt(std::string_view raw, std::size_t index, DType dtype)
{
    const std::uint64_t bits = bitsAt(raw, index, widthOf(dtype));
    if (dtype == DType::Bool)
        return bits != 0 ? 1 : 0;
    const std::size_t unused = isUnsigned(dtype) ? 0 : 64 - widthOf(dtype);
    return static_cast<std::int64_t>(bits << unused) >> unused;
}

template <class Item, class Encode>
std::string pack(std::span<const Item> items, std::size_t width, const Encode& encode)
{
    std::string raw((items.size() * width + 7) / 8, '\0');
    for (std::size_t index = 0; index < items.size(); ++index) {
        const auto bits = static_cast<std::uint64_t>(encode(items[index]));
        char* const target = raw.data() + index * width / 8;
        if (width >= 8) {
            std::memcpy(target, &bits, width / 8);
            continue;
        }
        // An element of 6 bits may reach into the next byte.
        const std::size_t shift = index * width % 8;
        const std::uint64_t merged =
            static_cast<unsigned char>(*target) | (bits & ((1U << width) - 1)) << shift;
        std::memcpy(target, &merged, (shift + width + 7) / 8);
    }
    return raw;
}

struct DataField {
    WireTag tag;
    std::string_view name;

    bool matches(WireTag found) const { return packed(found) == packed(tag); }
};

constexpr DataField floatData{TensorField::FloatData, "float_data"};
constexpr DataField doubleData{TensorField::DoubleData, "double_data"};
constexpr DataField int32Data{TensorField::Int32Data, "int32_data"};
constexpr DataField int64Data{TensorField::Int64Data, "int64_data"};
constexpr DataField uint64Data{TensorField::UInt64Data, "uint64_data"};
constexpr DataField stringData{TensorField::StringData, "string_data"};

/// The one field from which runtimes read elements of this type.
DataField dataFieldOf(DType dtype)
{
    switch (partType(dtype)) {
    case DType::Float32:
        return floatData;
    case DType::Float64:
        return doubleData;
    case DType::Int64:
        return int64Data;
    case DType::UInt32:
    case DType::UInt64:
        return uint64Data;
    case DType::String:
        return stringData;
    default:
        return int32Data;
    }
}

/// Says so where the data starts with the field of another type. Reads one byte.
std::optional<std::string> fieldFault(const Tensor& tensor)
{
    char tag = 0;
    if (tensor.data.size() == 0 || !tensor.data.read(0, {&tag, 1}))
        return std::nullopt;
    const DataField own = dataFieldOf(tensor.dtype);
    for (const DataField field :
         {floatData, doubleData, int32Data, int64Data, uint64Data, stringData}) {
        if (field.tag != own.tag && field.matches(static_cast<unsigned char>(tag)))
            return fmt::format("A tensor of {} needs its data in {}, but has it in {}",
                               tensor.dtype, own.name, field.name);
    }
    return std::nullopt;
}

std::string rawFromFields(const Tensor& tensor)
{
    const DataField own = dataFieldOf(tensor.dtype);
    std::string raw;
    std::vector<std::int64_t> integers;
    WireSource source(tensor.data);
    for (WireReader fields(source); fields.next();) {
        if (!own.matches(fields.tag()))
            continue;
        if (wireTypeOf(own.tag) == WireType::Varint)
            fields.appendIntegers(integers);
        else
            fields.appendFixed(raw);
    }
    // In these fields, types of 2 and 4 bits come already packed, a byte to an entry.
    const std::size_t width = widthOf(tensor.dtype);
    return raw + pack<std::int64_t>(integers, width <= 4 ? 8 : width, std::identity{});
}

std::string sizeFault(const Tensor& tensor, std::uint64_t found)
{
    return fmt::format("A tensor of type {} needs {} bytes of data, but has {}",
                       Type::tensor(tensor.dtype, Shape(tensor.dims.begin(), tensor.dims.end())),
                       rawSize(tensor).value_or(0), found);
}

/// What is wrong with a tensor whatever its data holds.
std::optional<std::string> headerFault(const Tensor& tensor)
{
    if (tensor.external && !tensor.external->fault.empty())
        return tensor.external->fault;
    if (tensor.dtype == DType::Unknown)
        return "The tensor has no known element type";
    if (!elementCount(tensor))
        return fmt::format("No tensor can have the shape {}", toString(*tensor.type().shape));
    if (tensor.encoding == Tensor::Encoding::Raw && rawSize(tensor) != tensor.data.size())
        return sizeFault(tensor, tensor.data.size());
    return std::nullopt;
}

bool isSmall(const Tensor& tensor)
{
    const bool isWhole = isInteger(tensor.dtype) || tensor.dtype == DType::Bool;
    return (isWhole || isFloat(tensor.dtype)) && !tensor.sparse &&
           elementCount(tensor).value_or(UINT64_MAX) <=
               (isWhole ? maxIntegerContents : maxRealContents);
}

} // namespace

std::optional<std::uint64_t> elementCount(const Tensor& tensor)
{
    constexpr std::int64_t most = INT64_MAX / 128;
    std::int64_t count = 1;
    for (const std::int64_t dim : tensor.dims) {
        if (dim < 0 || __builtin_mul_overflow(count, dim, &count) || count > most)
            return std::nullopt;
    }
    return count;
}

std::optional<std::uint64_t> rawSize(const Tensor& tensor)
{
    const auto count = elementCount(tensor);
    if (!count || bitWidth(tensor.dtype) == 0)
        return std::nullopt;
    return (*count * static_cast<std::uint64_t>(bitWidth(tensor.dtype)) + 7) / 8;
}

std::optional<std::string> faultOf(const Tensor& tensor)
{
    if (auto fault = headerFault(tensor); fault || tensor.encoding == Tensor::Encoding::Raw)
        return fault;
    if (!tensor.data.inMemory() && !fieldFault(tensor))
        return std::nullopt;
    if (tensor.dtype == DType::String) {
        const auto strings = stringsOf(tensor);
        return strings ? std::nullopt : std::optional(strings.error().message);
    }
    const auto raw = rawData(tensor);
    return raw ? std::nullopt : std::optional(raw.error().message);
}

Result<std::string> rawData(const Tensor& tensor)
{
    return attempt([&] {
        if (const auto fault = headerFault(tensor))
            throw Refusal{*fault};
        if (tensor.dtype == DType::String)
            refuse("A tensor of strings holds no numbers");
        if (tensor.encoding == Tensor::Encoding::Raw)
            return orRefuse(tensor.data.readAll());
        std::string raw = rawFromFields(tensor);
        if (raw.size() != rawSize(tensor))
            throw Refusal{fieldFault(tensor).value_or(sizeFault(tensor, raw.size()))};
        return raw;
    });
}

Tensor withRawData(const Tensor& tensor)
{
    if (tensor.encoding == Tensor::Encoding::Raw && !faultOf(tensor))
        return tensor;
    return tensorOfRaw(tensor.dtype, tensor.dims, orRefuse(rawData(tensor)));
}

Result<std::vector<std::int64_t>> integersOf(const Tensor& tensor)
{
    if (!isInteger(tensor.dtype) && tensor.dtype != DType::Bool)
        return failure("A tensor of {} holds no integers", tensor.dtype);
    return rawData(tensor).transform([&](const std::string& raw) {
        std::vector<std::int64_t> integers(*elementCount(tensor));
        for (std::size_t index = 0; index < integers.size(); ++index)
            integers[index] = integerAt(raw, index, tensor.dtype);
        return integers;
    });
}

Result<std::vector<double>> realsOf(const Tensor& tensor)
{
    const DType part = partType(tensor.dtype);
    return rawData(tensor).transform([&](const std::string& raw) {
        std::vector<double> reals(*elementCount(tensor) * (part == tensor.dtype ? 1 : 2));
        // Nearly all numbers of a run are these, so they get a loop without any choice in it.
        if (part == DType::Float32) {
            for (std::size_t index = 0; index < reals.size(); ++index)
                reals[index] =
                    std::bit_cast<float>(static_cast<std::uint32_t>(bitsAt(raw, index, 32)));
            return reals;
        }
        for (std::size_t index = 0; index < reals.size(); ++index) {
            if (isFloat(part))
                reals[index] = decodeFloat(part, bitsAt(raw, index, widthOf(part)));
            else if (part == DType::UInt64)
                reals[index] = static_cast<double>(bitsAt(raw, index, 64));
            else
                reals[index] = static_cast<double>(integerAt(raw, index, part));
        }
        return reals;
    });
}

Result<std::vector<std::string>> stringsOf(const Tensor& tensor)
{
    return attempt([&] {
        std::vector<std::string> strings;
        WireSource source(tensor.data);
        for (WireReader fields(source); fields.next();) {
            if (fields.tag() == TensorField::StringData)
                strings.emplace_back(fields.text());
        }
        if (strings.size() != elementCount(tensor))
            throw Refusal{fieldFault(tensor).value_or(fmt::format(
                "A tensor of type {} has {}", tensor.type(), counted(strings.size(), "string")))};
        return strings;
    });
}

Type typeWithContents(const Tensor& tensor)
{
    Type type = tensor.type();
    if (!isSmall(tensor))
        return type;
    Contents contents;
    if (isFloat(tensor.dtype)) {
        const auto reals = realsOf(tensor);
        if (!reals)
            return type;
        std::ranges::transform(*reals, std::back_inserter(contents), Element::ofReal);
    } else {
        const auto integers = integersOf(tensor);
        if (!integers)
            return type;
        for (const std::int64_t integer : *integers) {
            const bool fits = integer >= 0 || tensor.dtype != DType::UInt64;
            contents.push_back(fits ? Element::ofInteger(integer) : Element{});
        }
    }
    type.contents = std::move(contents);
    return type;
}

Tensor tensorOfRaw(DType dtype, std::vector<std::int64_t> dims, std::string bytes)
{
    return {.dtype = dtype, .dims = std::move(dims), .data = Bytes(std::move(bytes))};
}

Tensor tensorOfIntegers(DType dtype, std::vector<std::int64_t> dims,
                        std::span<const std::int64_t> integers)
{
    const DType part = partType(dtype);
    return tensorOfRaw(dtype, std::move(dims), pack(integers, widthOf(part), [&](std::int64_t n) {
                           if (isFloat(part))
                               return encodeFloat(part, static_cast<double>(n));
                           return static_cast<std::uint64_t>(part == DType::Bool ? n != 0 : n);
                       }));
}

Tensor tensorOfReals(DType dtype, std::vector<std::int64_t> dims, std::span<const double> reals)
{
    const DType part = partType(dtype);
    return tensorOfRaw(dtype, std::move(dims), pack(reals, widthOf(part), [&](double real) {
                           if (isFloat(part))
                               return encodeFloat(part, real);
                           if (part == DType::Bool)
                               return std::uint64_t{real != 0};
                           const bool fits = real > -0x1p63 && real < 0x1p63;
                           return static_cast<std::uint64_t>(fits ? std::int64_t(real) : INT64_MIN);
                       }));
}

Tensor tensorOfStrings(std::vector<std::int64_t> dims, std::span<const std::string> strings)
{
    WireWriter fields;
    for (const std::string& text : strings)
        fields.text(TensorField::StringData, text);
    return {DType::String, std::move(dims), Tensor::Encoding::Fields, Bytes(fields.toString())};
}

std::optional<Tensor> tensorOfContents(const Type& type)
{
    if (!type.contents || !isValid(type.dtype) ||
        !std::ranges::all_of(*type.contents, &Element::isNumber))
        return std::nullopt;
    std::vector<std::int64_t> integers;
    std::vector<double> reals;
    for (const Element& element : *type.contents) {
        integers.push_back(element.value.number().value_or(0));
        reals.push_back(element.real.value_or(static_cast<double>(integers.back())));
    }
    auto dims = numbersOf(*type.shape).value();
    return isFloat(type.dtype) ? tensorOfReals(type.dtype, std::move(dims), reals)
                               : tensorOfIntegers(type.dtype, std::move(dims), integers);
}

} // namespace fixpoint
