#define ORT_API_MANUAL_INIT
#include <onnxruntime/core/session/onnxruntime_cxx_api.h>
#include <onnxruntime/core/session/onnxruntime_lite_custom_op.h>

#include <cstdint>

// A library of custom operators with just `example.Triple`.

namespace {

void triple(const Ort::Custom::Tensor<float>& input, Ort::Custom::Tensor<float>& output)
{
    float* result = output.Allocate(input.Shape());
    for (std::int64_t index = 0; index < input.NumberOfElement(); ++index)
        result[index] = 3 * input.Data()[index];
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): ONNX Runtime calls it
extern "C" [[gnu::visibility("default")]] OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                                                       const OrtApiBase* base)
{
    Ort::InitApi(base->GetApi(ORT_API_VERSION));
    static const std::unique_ptr<Ort::Custom::OrtLiteCustomOp> op(
        Ort::Custom::CreateLiteCustomOp("Triple", "CPUExecutionProvider", triple));
    static const Ort::CustomOpDomain domain = [] {
        Ort::CustomOpDomain made("example");
        made.Add(op.get());
        return made;
    }();
    return Ort::GetApi().AddCustomOpDomain(options, domain);
}
