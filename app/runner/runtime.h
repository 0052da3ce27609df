#pragma once

#include "core/run/runner.h"

#define ORT_API_MANUAL_INIT
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <fstream>

namespace fixpoint::runner {

/// Comes before any other call of ONNX Runtime. An empty path takes the linked one.
void useRuntime(const std::filesystem::path& library);
Ort::SessionOptions optionsFor(const RunSettings& settings);

Ort::Value valueOf(const Tensor& tensor);
/// Without the data.
Tensor headerOf(Ort::ConstValue value);
Tensor tensorOf(Ort::ConstValue value);

/// The operator of core/run/observing.h. Its empty output serves only to order the next one.
class Observer : public Ort::CustomOpBase<Observer, struct ObserverKernel> {
public:
    Observer(const char* path, std::uint64_t budget);

    void write(std::int64_t number, Ort::ConstValue value) const;
    bool flush() const;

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
    mutable std::ofstream file_;
    mutable std::uint64_t budget_;
};

struct ObserverKernel {
    const Observer& observer;
    std::int64_t number = 0;

    // NOLINTNEXTLINE(readability-identifier-naming): ONNX Runtime calls it
    void Compute(OrtKernelContext* context) const
    {
        observer.write(number, Ort::KernelContext(context).GetInput(0));
        Ort::KernelContext(context).GetOutput(0, {0});
    }
};

} // namespace fixpoint::runner
