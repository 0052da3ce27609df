#include "core/io/tensor_codec.h"

#include "core/io/entry_codec.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/wire/onnx_fields.h"

#include <charconv>

namespace fixpoint {
namespace {

constexpr std::int64_t externalLocation = 1;
/// Runtimes map external data into memory, and read it in place. That takes a large tensor that
/// starts on a page, and a small one that starts where a vector register can load it.
constexpr std::uint64_t pageSize = 4096;
constexpr std::uint64_t vectorSize = 64;
constexpr std::uint64_t smallestTensorOnPage = 1 << 20;

struct ExternalEntries {
    std::string location;
    std::string offset;
    std::string length;
    std::string fields;

    void read(const WireReader& field)
    {
        field.keep(fields);
        const auto [key, value, otherFields] = readEntry(field.message());
        if (key == "location")
            location = value;
        else if (key == "offset")
            offset = value;
        else if (key == "length")
            length = value;
    }
};

std::optional<std::uint64_t> readCount(const std::string& text)
{
    if (text.empty())
        return std::nullopt;
    std::uint64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc() || *end != '\0')
        refuse("The data's offset or length {} is no number", inQuotes(text));
    return count;
}

void attachExternalData(Tensor& tensor, const ExternalEntries& entries, ExternalFiles& files)
{
    const Result<Bytes> data = attempt([&] {
        // ONNX Runtime takes a length of 0 for one that is not given.
        const std::uint64_t given = readCount(entries.length).value_or(0);
        const auto length = given > 0 ? given : rawSize(tensor);
        return orRefuse(
            files.find(entries.location, readCount(entries.offset).value_or(0), length));
    });
    tensor.encoding = Tensor::Encoding::Raw;
    tensor.data = data.value_or(Bytes());
    tensor.external = std::make_shared<const Tensor::External>(
        entries.location, data ? "" : data.error().message, entries.fields);
}

void checkRank(const std::vector<std::int64_t>& dims)
{
    if (dims.size() > maxRank)
        refuse("it holds a tensor of more than {} dimensions, which is the limit", maxRank);
}

} // namespace

Tensor readTensor(WireReader message, ExternalFiles& files)
{
    Tensor tensor{.encoding = Tensor::Encoding::Fields};
    ExternalEntries entries;
    bool isExternal = false;
    std::vector<std::pair<std::uint64_t, std::uint64_t>> dataRuns;
    while (message.next()) {
        switch (message.tag()) {
        case TensorField::Dims:
        case packed(TensorField::Dims):
            message.appendIntegers(tensor.dims);
            break;
        case TensorField::DataType:
            tensor.dtype = dtypeFromNumber(message.integer());
            if (tensor.dtype == DType::Unknown)
                message.keep(tensor.otherFields);
            break;
        case TensorField::Name:
            message.readText(tensor.name, tensor.otherFields);
            break;
        case TensorField::RawData:
            tensor.encoding = Tensor::Encoding::Raw;
            tensor.data = message.payload();
            break;
        case TensorField::FloatData:
        case packed(TensorField::FloatData):
        case TensorField::Int32Data:
        case packed(TensorField::Int32Data):
        case TensorField::StringData:
        case TensorField::Int64Data:
        case packed(TensorField::Int64Data):
        case TensorField::DoubleData:
        case packed(TensorField::DoubleData):
        case TensorField::UInt64Data:
        case packed(TensorField::UInt64Data):
            if (dataRuns.empty() || dataRuns.back().second != message.fieldStart())
                dataRuns.emplace_back(message.fieldStart(), 0);
            dataRuns.back().second = message.fieldEnd();
            break;
        case TensorField::ExternalData:
            entries.read(message);
            break;
        case TensorField::DataLocation:
            isExternal = message.integer() == externalLocation;
            if (!isExternal)
                message.keep(tensor.otherFields);
            break;
        default:
            message.keep(tensor.otherFields);
        }
    }
    checkRank(tensor.dims);

    if (dataRuns.size() == 1 && tensor.encoding == Tensor::Encoding::Fields) {
        tensor.data = message.range(dataRuns[0].first, dataRuns[0].second);
    } else if (!dataRuns.empty()) {
        std::string fields;
        for (const auto& [start, end] : dataRuns)
            fields += orRefuse(message.range(start, end).readAll());
        if (tensor.encoding == Tensor::Encoding::Fields)
            tensor.data = Bytes(std::move(fields));
        else
            tensor.otherFields += fields;
    }
    if (isExternal)
        attachExternalData(tensor, entries, files);
    else
        tensor.otherFields += entries.fields;
    return tensor;
}

Tensor readSparseTensor(WireReader message, ExternalFiles& files)
{
    std::optional<WireReader> valueFields;
    std::optional<WireReader> indexFields;
    SparseParts parts;
    while (message.next()) {
        if (message.tag() == SparseField::Values)
            message.mergeInto(valueFields);
        else if (message.tag() == SparseField::Indices)
            message.mergeInto(indexFields);
        else if (message.tag() == SparseField::Dims || message.tag() == packed(SparseField::Dims))
            message.appendIntegers(parts.dims);
        else
            message.keep(parts.otherFields);
    }
    checkRank(parts.dims);
    if (indexFields)
        parts.indices = readTensor(*indexFields, files);
    Tensor values = valueFields ? readTensor(*valueFields, files)
                                : Tensor{.encoding = Tensor::Encoding::Fields};
    values.sparse = std::make_shared<const SparseParts>(std::move(parts));
    return values;
}

TensorWriter::TensorWriter(std::function<bool(const Tensor&)> goesBeside, std::string dataLocation)
    : goesBeside_(std::move(goesBeside)), dataLocation_(std::move(dataLocation))
{
}

void TensorWriter::write(WireWriter& writer, const Tensor& tensor, std::string_view name)
{
    if (!tensor.sparse) {
        writeDense(writer, tensor, name);
        return;
    }
    writer.message(SparseField::Values, [&] { writeDense(writer, tensor, name); });
    if (const auto& indices = tensor.sparse->indices)
        writer.message(SparseField::Indices, [&] { writeDense(writer, *indices, indices->name); });
    for (const std::int64_t dim : tensor.sparse->dims)
        writer.integer(SparseField::Dims, dim);
    writer.encoded(tensor.sparse->otherFields);
}

void TensorWriter::writeDense(WireWriter& writer, const Tensor& tensor, std::string_view name)
{
    const bool isMissing = tensor.external && !tensor.external->fault.empty();
    if (isMissing && !keepsMissingData_)
        refuse("The data of {} is missing. {}", inQuotes(name), tensor.external->fault);
    writer.encoded(tensor.otherFields);
    for (const std::int64_t dim : tensor.dims)
        writer.integer(TensorField::Dims, dim);
    if (tensor.dtype != DType::Unknown)
        writer.integer(TensorField::DataType, static_cast<std::int64_t>(tensor.dtype));
    writer.textUnlessEmpty(TensorField::Name, name);
    const bool isRaw = tensor.encoding == Tensor::Encoding::Raw;
    if (isMissing) {
        writer.encoded(tensor.external->fields);
        writer.integer(TensorField::DataLocation, externalLocation);
    } else if (goesBeside_ && goesBeside_(tensor)) {
        writeBeside(writer, isRaw ? tensor.data : Bytes(orRefuse(rawData(tensor))));
    } else if (isRaw) {
        writer.payload(TensorField::RawData, tensor.data);
    } else {
        writer.encoded(tensor.data);
    }
}

std::uint64_t TensorWriter::offsetOf(const Bytes& data)
{
    const auto bytes = data.inMemory();
    std::optional<Written>& written = bytes ? fromMemory_[*bytes] : fromFiles_[data.place()];
    if (!written) {
        const std::uint64_t alignment = data.size() >= smallestTensorOnPage ? pageSize : vectorSize;
        externalData_.encoded(std::string(-externalData_.size() % alignment, '\0'));
        written = {data, externalData_.size()};
        externalData_.encoded(data);
    }
    return written->offset;
}

void TensorWriter::writeBeside(WireWriter& writer, const Bytes& data)
{
    const auto entry = [&](std::string_view key, std::string_view value) {
        writer.message(TensorField::ExternalData, [&] {
            writer.text(EntryField::Key, key);
            writer.text(EntryField::Value, value);
        });
    };
    const auto own = locations_.find(data.source());
    const bool stays = own != locations_.end();
    entry("location", stays ? own->second : dataLocation_);
    entry("offset", std::to_string(stays ? data.place().offset : offsetOf(data)));
    entry("length", std::to_string(data.size()));
    writer.integer(TensorField::DataLocation, externalLocation);
}

} // namespace fixpoint
