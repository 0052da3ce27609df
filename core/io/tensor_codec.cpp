#include "core/io/tensor_codec.h"

#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/tensor_data.h"
#include "core/wire/onnx_fields.h"

#include <charconv>

namespace fixpoint {
namespace {

constexpr std::int64_t externalLocation = 1;
constexpr std::uint64_t smallestExternalTensor = 1024;
/// Runtimes map large tensors into memory, which needs them to start on a page.
constexpr std::uint64_t pageSize = 4096;
constexpr std::uint64_t smallestAlignedTensor = 1 << 20;

struct ExternalEntries {
    std::string location;
    std::string offset;
    std::string length;
    std::string fields;

    void read(const WireReader& field)
    {
        field.keep(fields);
        std::string key;
        std::string value;
        for (WireReader entry = field.message(); entry.next();) {
            if (entry.field() <= PairField::Second)
                (entry.field() == PairField::First ? key : value) = entry.text();
        }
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
        const auto length = readCount(entries.length).or_else([&] { return rawSize(tensor); });
        return orRefuse(
            files.find(entries.location, readCount(entries.offset).value_or(0), length));
    });
    tensor.encoding = Tensor::Encoding::Raw;
    tensor.data = data.value_or(Bytes());
    tensor.external = std::make_shared<const Tensor::External>(entries.location,
                                                               data ? "" : data.error().message);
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
        switch (message.field()) {
        case TensorField::Dims:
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
        case TensorField::Int32Data:
        case TensorField::StringData:
        case TensorField::Int64Data:
        case TensorField::DoubleData:
        case TensorField::UInt64Data:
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
    Tensor values{.encoding = Tensor::Encoding::Fields};
    SparseParts parts;
    while (message.next()) {
        if (message.field() == SparseField::Values)
            values = readTensor(message.message(), files);
        else if (message.field() == SparseField::Indices)
            parts.indices = readTensor(message.message(), files);
        else if (message.field() == SparseField::Dims)
            message.appendIntegers(parts.dims);
        else
            message.keep(parts.otherFields);
    }
    checkRank(parts.dims);
    values.sparse = std::make_shared<const SparseParts>(std::move(parts));
    return values;
}

TensorWriter::TensorWriter(WeightPlacement placement, std::string dataLocation)
    : placement_(placement), dataLocation_(std::move(dataLocation))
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

bool TensorWriter::goesBeside(const Tensor& tensor) const
{
    if (placement_ == WeightPlacement::Beside)
        return rawSize(tensor).value_or(0) >= smallestExternalTensor && !tensor.sparse;
    return placement_ == WeightPlacement::AsSource && tensor.external;
}

void TensorWriter::writeDense(WireWriter& writer, const Tensor& tensor, std::string_view name)
{
    if (tensor.external && !tensor.external->fault.empty())
        refuse("The data of {} is missing. {}", inQuotes(name), tensor.external->fault);
    writer.encoded(tensor.otherFields);
    for (const std::int64_t dim : tensor.dims)
        writer.integer(TensorField::Dims, dim);
    if (tensor.dtype != DType::Unknown)
        writer.integer(TensorField::DataType, static_cast<std::int64_t>(tensor.dtype));
    writer.textUnlessEmpty(TensorField::Name, name);
    const bool isRaw = tensor.encoding == Tensor::Encoding::Raw;
    if (goesBeside(tensor))
        writeBeside(writer, isRaw ? tensor.data : Bytes(orRefuse(rawData(tensor))));
    else if (isRaw)
        writer.payload(TensorField::RawData, tensor.data);
    else
        writer.encoded(tensor.data);
}

void TensorWriter::writeBeside(WireWriter& writer, const Bytes& data)
{
    hasExternalData_ = true;
    if (data.size() >= smallestAlignedTensor)
        externalData_.encoded(std::string(-externalData_.size() % pageSize, '\0'));
    const auto entry = [&](std::string_view key, std::string_view value) {
        writer.message(TensorField::ExternalData, [&] {
            writer.text(PairField::First, key);
            writer.text(PairField::Second, value);
        });
    };
    entry("location", dataLocation_);
    entry("offset", std::to_string(externalData_.size()));
    entry("length", std::to_string(data.size()));
    writer.integer(TensorField::DataLocation, externalLocation);
    externalData_.encoded(data);
}

} // namespace fixpoint
