#include "core/io/arrays/tensor_file.h"

#include "core/io/tensor_codec.h"
#include "core/ir/attribute_text.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"

#include <fmt/ranges.h>

#include <algorithm>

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
std::string inRowMajorOrder(const std::string& source, const Tensor& tensor)
{
    const auto width = static_cast<std::size_t>(bitWidth(tensor.dtype) / 8);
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

    const std::string_view code = entry(header, "descr", "'\"", "'\"");
    const auto* type =
        std::ranges::find(npyTypes, code.substr(code.empty() ? 0 : 1), &NpyType::code);
    if (type == npyTypes.end() || code.starts_with('>'))
        refuse("it holds elements of type {}; only little-endian numbers and bools can be read",
               inQuotes(code));
    const auto dims = parseIntegers(entry(header, "shape", "(", ")"));
    Tensor tensor{.dtype = type->dtype, .dims = dims.value_or(std::vector<std::int64_t>{-1})};
    const std::uint64_t dataStart = headerStart + headerSize;
    if (tensor.dims.size() > maxRank || !rawSize(tensor))
        refuse("its header has no valid shape");
    if (rawSize(tensor) != bytes.size() - dataStart)
        refuse("it has {} bytes of data, but its shape {} needs {}", bytes.size() - dataStart,
               tensor.dims, *rawSize(tensor));
    const std::string data = readPart(bytes, dataStart, bytes.size() - dataStart);
    const bool isColumnMajor = entry(header, "fortran_order", ":", ",}") == "True";
    tensor.data = Bytes(isColumnMajor ? inRowMajorOrder(data, tensor) : data);
    return tensor;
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
    constexpr std::size_t alignment = 64;
    const auto* type = std::ranges::find(npyTypes, tensor.dtype, &NpyType::dtype);
    if (type == npyTypes.end() || tensor.sparse)
        return failure("An .npy file cannot hold a {}tensor of {}", tensor.sparse ? "sparse " : "",
                       tensor.dtype);
    std::string header =
        fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{})}}", type->code,
                    fmt::join(tensor.dims, ", "), tensor.dims.size() == 1 ? "," : "");
    header.append(alignment - 1 - (10 + header.size()) % alignment, ' ').push_back('\n');
    return rawData(tensor).transform([&](const std::string& data) {
        return fmt::format("{}{}{}{}{}{}", npyMagic, "\x01\x00"sv,
                           static_cast<char>(header.size() & 0xFFU),
                           static_cast<char>(header.size() >> 8U), header, data);
    });
}

Result<> saveNpy(const Tensor& tensor, const std::filesystem::path& path)
{
    return encodeNpy(tensor).and_then(
        [&](const std::string& bytes) { return writeFile(path, bytes); });
}

} // namespace fixpoint
