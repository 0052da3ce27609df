#include "core/io/arrays/tensor_file.h"

#include "core/io/arrays/npy_strings.h"
#include "core/io/output_guard.h"
#include "core/io/tensor_codec.h"
#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <absl/strings/numbers.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace fixpoint {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view npyMagic = "\x93NUMPY";
constexpr std::uint64_t longestNpyHeader = 65'535;

struct NpyType {
    std::string_view code;
    DType dtype;
};

constexpr auto npyTypes = std::to_array<NpyType>({{"f2", DType::Float16},
                                                  {"f4", DType::Float32},
                                                  {"f8", DType::Float64},
                                                  {"i1", DType::Int8},
                                                  {"i2", DType::Int16},
                                                  {"i4", DType::Int32},
                                                  {"i8", DType::Int64},
                                                  {"u1", DType::UInt8},
                                                  {"u2", DType::UInt16},
                                                  {"u4", DType::UInt32},
                                                  {"u8", DType::UInt64},
                                                  {"b1", DType::Bool},
                                                  {"c8", DType::Complex64},
                                                  {"c16", DType::Complex128}});

std::string readPart(const Bytes& bytes, std::uint64_t offset, std::uint64_t size)
{
    if (offset + size > bytes.size())
        refuse("it is cut short or not an .npy file");
    return orRefuse(bytes.slice(offset, size).readAll());
}

/// In the header's dictionary: what follows a key, between two of the given marks.
std::string_view entry(std::string_view header, std::string_view key, std::string_view open,
                       std::string_view close)
{
    const std::size_t colon = header.find(':', header.find(key));
    const std::size_t start = header.find_first_of(open, colon);
    const std::size_t end =
        start == std::string_view::npos ? start : header.find_first_of(close, start + 1);
    if (end == std::string_view::npos)
        refuse("its header has no valid {}", key);
    return trimmed(header.substr(start + 1, end - start - 1));
}

/// NumPy saves a transposed array as it lies in memory, with the first axis running fastest.
std::string inRowMajorOrder(const std::string& source, const Tensor& tensor, std::size_t width)
{
    std::string target(source.size(), '\0');
    for (std::size_t element = 0; element < source.size() / width; ++element) {
        std::size_t rest = element;
        std::size_t place = 0;
        for (const std::int64_t dim : tensor.dims) {
            place = place * static_cast<std::size_t>(dim) + rest % static_cast<std::size_t>(dim);
            rest /= static_cast<std::size_t>(dim);
        }
        source.copy(&target[place * width], width, element * width);
    }
    return target;
}

/// What a header's "descr" says, such as "<f4" or "<U12".
struct NpyElement {
    DType dtype = DType::Unknown;
    std::size_t bytes = 0;
    /// Of each number or character, whose bytes have an order.
    std::size_t wordBytes = 0;
    NpyStrings strings;
};

NpyElement elementFor(std::string_view description)
{
    const std::string_view code = description.substr(description.empty() ? 0 : 1);
    if (const auto* type = std::ranges::find(npyTypes, code, &NpyType::code);
        type != npyTypes.end()) {
        const auto bytes = static_cast<std::size_t>(bitWidth(type->dtype) / 8);
        return {type->dtype, bytes, code.starts_with('c') ? bytes / 2 : bytes};
    }
    if (code.starts_with('O'))
        refuse("it holds pickled Python objects; save texts with astype(str)");
    std::uint32_t length = 0;
    const bool isString = code.starts_with('U') || code.starts_with('S');
    if (!isString || !absl::SimpleAtoi(code.substr(1), &length) || length == 0)
        refuse("it holds elements of type {}; only numbers, bools and texts can be read",
               inQuotes(description));
    const NpyStrings strings{code.front(), length};
    return {DType::String, strings.bytesEach(), strings.bytesEach() / length, strings};
}

Tensor readNpy(const Bytes& bytes)
{
    const std::string start = readPart(bytes, 0, 12);
    if (!start.starts_with(npyMagic))
        refuse("it is not an .npy file{}", start.starts_with("PK") ? ", but an .npz archive" : "");
    const std::size_t headerStart = start[6] == 1 ? 10 : 12;
    std::uint64_t headerSize = 0;
    for (std::size_t place = headerStart; place-- > 8;)
        headerSize = headerSize << 8U | static_cast<unsigned char>(start[place]);
    if (headerSize > longestNpyHeader)
        refuse("its header is longer than {} bytes", longestNpyHeader);
    const std::string header = readPart(bytes, headerStart, headerSize);

    if (entry(header, "descr", ":", ",").starts_with('['))
        refuse("it holds records; only numbers, bools and texts can be read");
    const std::string_view description = entry(header, "descr", "'\"", "'\"");
    NpyElement element = elementFor(description);
    const auto dims = parseIntegers(entry(header, "shape", "(", ")"));
    Tensor tensor{.dtype = element.dtype, .dims = dims.value_or(std::vector<std::int64_t>{-1})};
    const std::uint64_t count = elementCount(tensor).value_or(UINT64_MAX);
    if (tensor.dims.size() > maxRank || count > INT64_MAX / element.bytes)
        refuse("its header has no valid shape");
    const std::uint64_t dataStart = headerStart + headerSize;
    if (count * element.bytes != bytes.size() - dataStart)
        refuse("it has {} bytes of data, but its shape {} needs {}", bytes.size() - dataStart,
               tensor.dims, count * element.bytes);

    std::string data = readPart(bytes, dataStart, bytes.size() - dataStart);
    if (description.starts_with('>'))
        std::ranges::for_each(data | std::views::chunk(element.wordBytes), std::ranges::reverse);
    if (entry(header, "fortran_order", ":", ",}") == "True")
        data = inRowMajorOrder(data, tensor, element.bytes);
    if (element.dtype != DType::String)
        return tensorOfRaw(element.dtype, tensor.dims, std::move(data));
    element.strings.data = std::move(data);
    return tensorOfStrings(tensor.dims, unpackedStrings(element.strings));
}

std::string npyOf(std::string_view code, std::span<const std::int64_t> dims, std::string_view data)
{
    constexpr std::size_t alignment = 64;
    std::string header = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{})}}",
                                     code, fmt::join(dims, ", "), dims.size() == 1 ? "," : "");
    header.append(alignment - 1 - (10 + header.size()) % alignment, ' ').push_back('\n');
    return fmt::format("{}{}{}{}{}{}", npyMagic, "\x01\x00"sv,
                       static_cast<char>(header.size() & 0xFFU),
                       static_cast<char>(header.size() >> 8U), header, data);
}

std::string writeNpy(const Tensor& tensor)
{
    if (tensor.sparse || !isValid(tensor.dtype))
        refuse("An .npy file cannot hold a {}tensor of {}", tensor.sparse ? "sparse " : "",
               tensor.dtype);
    if (tensor.dtype == DType::String) {
        const NpyStrings strings = packedStrings(orRefuse(stringsOf(tensor)));
        return npyOf(fmt::format("{}{}", strings.kind, strings.length), tensor.dims, strings.data);
    }
    if (const auto* type = std::ranges::find(npyTypes, tensor.dtype, &NpyType::dtype);
        type != npyTypes.end())
        return npyOf(type->code, tensor.dims, orRefuse(rawData(tensor)));
    DType wider = DType::Float32;
    if (isInteger(tensor.dtype))
        wider = isUnsigned(tensor.dtype) ? DType::UInt8 : DType::Int8;
    return writeNpy(tensorOfReals(wider, tensor.dims, orRefuse(realsOf(tensor))));
}

Tensor readTensorProto(const Bytes& bytes)
{
    WireSource source(Bytes(orRefuse(bytes.readAll())));
    ExternalFiles files(std::nullopt);
    Tensor tensor = readTensor(WireReader(source), files);
    if (const auto fault = faultOf(tensor))
        refuse("it is not a valid tensor. {}", *fault);
    return tensor;
}

} // namespace

Result<Tensor> decodeNpy(const Bytes& bytes)
{
    return attempt([&] { return readNpy(bytes); });
}

Result<Tensor> loadTensor(const std::filesystem::path& path)
{
    return InputFile::open(path).and_then([&](const auto& file) -> Result<Tensor> {
        const bool isProto = lowerCase(path.extension().string()) == ".pb";
        auto tensor = attempt([&] { return (isProto ? readTensorProto : readNpy)(Bytes(file)); });
        if (!tensor)
            return failure("Cannot read {}: {}", inQuotes(path.string()), tensor.error().message);
        return tensor;
    });
}

Result<std::string> encodeNpy(const Tensor& tensor)
{
    return attempt([&] { return writeNpy(tensor); });
}

Result<> saveNpy(const Tensor& tensor, const std::filesystem::path& path, const ModelSource& source)
{
    return encodeNpy(tensor).and_then(
        [&](const std::string& bytes) { return writeOutput(path, bytes, source); });
}

} // namespace fixpoint
