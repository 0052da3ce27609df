#pragma once

#include "app/runner/library.h"
#include "core/run/result_file.h"

#include <fstream>

namespace fixpoint::runner {

Ort::SessionOptions optionsFor(Ort::Env& environment, const RunSettings& settings);

Ort::Value valueOf(const Tensor& tensor);

/// Writes the records of core/run/result_file.h.
class ResultWriter {
public:
    /// The budget is for observed values, in bytes.
    ResultWriter(std::ostream& file, std::uint64_t budget, std::string_view runtime);

    void observe(std::int64_t number, Ort::ConstValue value);
    void addOutput(std::int64_t position, Ort::ConstValue value);
    /// Throws a Refusal where the disk is full.
    void endRun(const Result<>& end, std::int64_t nanoseconds = 0);

private:
    void addItems(std::int64_t position, Ort::ConstValue container);
    void addTensor(RecordKind kind, std::int64_t number, Ort::ConstValue value);

    std::ostream& file_;
    std::uint64_t budget_;
};

/// The operator of core/run/observing.h. Its empty output serves only to order the next one.
class Observer : public Ort::CustomOpBase<Observer, struct ObserverKernel> {
public:
    explicit Observer(ResultWriter& results);

    // NOLINTBEGIN(readability-identifier-naming): ONNX Runtime calls these
    void* CreateKernel(const OrtApi& api, const OrtKernelInfo* info) const;
    static const char* GetName();
    static std::size_t GetInputTypeCount() { return 2; }
    static std::size_t GetOutputTypeCount() { return 1; }
    static ONNXTensorElementDataType GetInputType(std::size_t index)
    {
        return index == 0 ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED : GetOutputType(0);
    }
    static ONNXTensorElementDataType GetOutputType(std::size_t /*index*/)
    {
        return ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL;
    }
    static OrtCustomOpInputOutputCharacteristic GetInputCharacteristic(std::size_t index)
    {
        return index == 0 ? INPUT_OUTPUT_REQUIRED : INPUT_OUTPUT_OPTIONAL;
    }
    // NOLINTEND(readability-identifier-naming)

private:
    ResultWriter* results_;
};

struct ObserverKernel {
    ResultWriter& results;
    std::int64_t number = 0;

    // NOLINTNEXTLINE(readability-identifier-naming): ONNX Runtime calls it
    void Compute(OrtKernelContext* context) const
    {
        results.observe(number, Ort::KernelContext(context).GetInput(0));
        Ort::KernelContext(context).GetOutput(0, {0});
    }
};

} // namespace fixpoint::runner
