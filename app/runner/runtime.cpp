#include "app/runner/runtime.h"

#include "app/runner/providers.h"
#include "core/run/observing.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

namespace fixpoint::runner {
namespace {

/// Such a tensor is kept beyond the budget, since it may hold a shape.
constexpr std::uint64_t smallTensorBytes = 1024;

/// Without the data.
Tensor headerOf(Ort::ConstValue value)
{
    const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
    return {fromRuntime(info.GetElementType()), info.GetShape()};
}

} // namespace

Ort::SessionOptions optionsFor(Ort::Env& environment, const RunSettings& settings)
{
    constexpr std::array levels{ORT_DISABLE_ALL, ORT_ENABLE_BASIC, ORT_ENABLE_ALL};
    Ort::SessionOptions options;
    options.SetGraphOptimizationLevel(levels.at(static_cast<std::size_t>(settings.optimisation)));
    options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
    appendProvider(environment, options, settings);
    for (const std::filesystem::path& library : settings.customOperators)
        options.RegisterCustomOpsLibrary(std::filesystem::absolute(library).c_str());
    return options;
}

Ort::Value valueOf(const Tensor& tensor)
{
    Ort::AllocatorWithDefaultOptions allocator;
    Ort::Value value = Ort::Value::CreateTensor(allocator, tensor.dims.data(), tensor.dims.size(),
                                                toRuntime(tensor.dtype));
    if (tensor.dtype != DType::String) {
        const std::string data = orRefuse(rawData(tensor));
        data.copy(value.GetTensorMutableData<char>(), data.size());
        return value;
    }
    for (std::size_t index = 0; const std::string& text : orRefuse(stringsOf(tensor)))
        value.FillStringTensorElement(text.c_str(), index++);
    return value;
}

ResultWriter::ResultWriter(std::ostream& file, std::uint64_t budget, std::string_view runtime)
    : file_(file), budget_(budget)
{
    writeRecord(file_, RecordKind::Runtime, 0, {}, runtime);
}

void ResultWriter::observe(std::int64_t number, Ort::ConstValue value)
{
    const Tensor header = headerOf(value);
    const std::uint64_t size = rawSize(header).value_or(0);
    if (size > std::max(budget_, smallTensorBytes))
        return writeRecord(file_, RecordKind::Observed, number, header, std::nullopt);
    budget_ -= std::min(size, budget_);
    addTensor(RecordKind::Observed, number, value);
}

void ResultWriter::addOutput(std::int64_t position, Ort::ConstValue value)
{
    const bool exists = value && value.HasValue();
    if (exists && value.IsTensor())
        return addTensor(RecordKind::Output, position, value);
    writeRecord(file_, RecordKind::Container, position);
    if (exists)
        addItems(position, value);
}

void ResultWriter::addItems(std::int64_t position, Ort::ConstValue container)
{
    for (std::size_t index = 0; index < container.GetCount(); ++index) {
        const Ort::Value item =
            container.GetValue(static_cast<int>(index), Ort::AllocatorWithDefaultOptions());
        if (item.IsTensor())
            addTensor(RecordKind::Item, position, item.GetConst());
        else
            addItems(position, item.GetConst());
    }
}

void ResultWriter::addTensor(RecordKind kind, std::int64_t number, Ort::ConstValue value)
{
    const Tensor header = headerOf(value);
    if (header.dtype != DType::String)
        return writeRecord(file_, kind, number, header,
                           std::string_view(dataOf(value), rawSize(header).value_or(0)));
    std::vector<std::string> strings;
    for (std::size_t index = 0; index < elementCount(header); ++index)
        strings.push_back(value.GetStringTensorElement(index));
    const Tensor encoded = tensorOfStrings(header.dims, strings);
    writeRecord(file_, kind, number, encoded, encoded.data.inMemory());
}

void ResultWriter::endRun(const Result<>& end, std::int64_t nanoseconds)
{
    if (end)
        writeRecord(file_, RecordKind::Success, nanoseconds);
    else
        writeRecord(file_, RecordKind::Failure, std::to_underlying(end.error().kind), {},
                    end.error().message);
    if (!file_.flush())
        refuse("its results cannot be written; check the free space in TMPDIR");
}

Observer::Observer(ResultWriter& results) : results_(&results)
{
    // An older runtime refuses an operator that claims a later version.
    version = oldestApi;
}

void* Observer::CreateKernel(const OrtApi& /*api*/, const OrtKernelInfo* info) const
{
    return new ObserverKernel{
        *results_, Ort::ConstKernelInfo(info).GetAttribute<std::int64_t>(observerAttribute)};
}

const char* Observer::GetName()
{
    return observerName;
}

} // namespace fixpoint::runner
