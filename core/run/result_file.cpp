#include "core/run/result_file.h"

#include <ostream>

namespace fixpoint {
namespace {

/// The dims and then the data follow it.
struct RecordHead {
    RecordKind kind = RecordKind::Success;
    std::int64_t number = 0;
    std::int64_t dtype = 0;
    std::int64_t encoding = 0;
    std::uint64_t rank = 0;
    /// Negative for a dropped tensor.
    std::int64_t size = 0;
};

struct Record {
    RecordHead head;
    Tensor tensor;
};

/// Nothing at the end, or where the runner has died in the middle of a record.
std::optional<Record> readRecord(const Bytes& bytes, std::uint64_t& offset)
{
    const auto read = [&]<class T>(std::span<T> into) {
        const std::uint64_t start = std::exchange(offset, offset + into.size_bytes());
        if (offset <= bytes.size())
            orRefuse(bytes.read(start, {reinterpret_cast<char*>(into.data()), into.size_bytes()}));
    };
    RecordHead head;
    read(std::span(&head, 1));
    Tensor tensor{static_cast<DType>(head.dtype), std::vector<std::int64_t>(head.rank),
                  static_cast<Tensor::Encoding>(head.encoding)};
    read(std::span(tensor.dims));
    tensor.data =
        bytes.slice(offset, static_cast<std::uint64_t>(std::max<std::int64_t>(head.size, 0)));
    offset += tensor.data.size();
    if (offset > bytes.size())
        return std::nullopt;
    return Record{head, std::move(tensor)};
}

} // namespace

void writeRecord(std::ostream& file, RecordKind kind, std::int64_t number, const Tensor& header,
                 std::optional<std::string_view> data)
{
    const RecordHead head{kind,
                          number,
                          std::to_underlying(header.dtype),
                          std::to_underlying(header.encoding),
                          header.dims.size(),
                          data ? std::ssize(*data) : -1};
    file.write(reinterpret_cast<const char*>(&head), sizeof head);
    file.write(reinterpret_cast<const char*>(header.dims.data()),
               static_cast<std::streamsize>(std::span(header.dims).size_bytes()));
    file << data.value_or("");
}

std::vector<Result<RunResult>> readResults(const Bytes& bytes, const Model& model)
{
    std::vector<Result<RunResult>> results;
    std::string runtime;
    RunResult result;
    std::uint64_t offset = 0;
    while (std::optional<Record> record = readRecord(bytes, offset)) {
        const auto number = static_cast<std::size_t>(record->head.number);
        const auto outputName = [&] {
            return model.values[model.main().outputs->at(number).value].name;
        };
        switch (record->head.kind) {
        case RecordKind::Runtime:
            runtime = orRefuse(record->tensor.data.readAll());
            break;
        case RecordKind::Observed:
            result.observed[ValueId{number}].push_back(std::move(record->tensor));
            result.dropped += record->head.size < 0 ? 1 : 0;
            break;
        case RecordKind::Output:
            result.outputs[outputName()] = std::move(record->tensor);
            break;
        case RecordKind::Container:
            result.containers[outputName()].clear();
            break;
        case RecordKind::Item:
            result.containers[outputName()].push_back(std::move(record->tensor));
            break;
        case RecordKind::Success:
            result.runtime = runtime;
            result.nanoseconds = record->head.number;
            results.emplace_back(std::exchange(result, {}));
            break;
        case RecordKind::Failure:
            result = {};
            results.emplace_back(std::unexpect, orRefuse(record->tensor.data.readAll()),
                                 static_cast<ErrorKind>(number));
            break;
        }
    }
    return results;
}

} // namespace fixpoint
