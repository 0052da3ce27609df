#include "core/run/runner.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

// fixpoint-runner MODEL INPUTS OUTPUTS: the only program that links ONNX Runtime.

namespace {

using namespace fixpoint;

Ort::Value valueOf(const Tensor& tensor)
{
    Ort::AllocatorWithDefaultOptions allocator;
    Ort::Value value =
        Ort::Value::CreateTensor(allocator, tensor.dims.data(), tensor.dims.size(),
                                 static_cast<ONNXTensorElementDataType>(tensor.dtype));
    if (tensor.dtype != DType::String) {
        const std::string data = orRefuse(rawData(tensor));
        data.copy(value.GetTensorMutableData<char>(), data.size());
        return value;
    }
    for (std::size_t index = 0; const std::string& text : orRefuse(stringsOf(tensor)))
        value.FillStringTensorElement(text.c_str(), index++);
    return value;
}

Tensor tensorOf(const Ort::Value& value)
{
    const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
    const Tensor header{dtypeFromNumber(info.GetElementType()), info.GetShape()};
    if (header.dtype != DType::String)
        return tensorOfRaw(header.dtype, header.dims,
                           {value.GetTensorData<char>(), rawSize(header).value_or(0)});
    std::vector<std::string> strings;
    for (std::size_t index = 0; index < info.GetElementCount(); ++index)
        strings.push_back(value.GetStringTensorElement(index));
    return tensorOfStrings(header.dims, strings);
}

void run(const char* model, const char* inputFile, const char* outputFile)
{
    const Ort::Env environment(ORT_LOGGING_LEVEL_FATAL);
    Ort::SessionOptions options;
    options.SetGraphOptimizationLevel(ORT_DISABLE_ALL).SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
    options.SetIntraOpNumThreads(1);
    Ort::Session session(environment, model, options);

    const NamedTensors given = orRefuse(loadTensors(inputFile));
    std::vector<const char*> inputNames;
    std::vector<Ort::Value> inputs;
    for (const auto& [name, tensor] : given) {
        inputNames.push_back(name.c_str());
        inputs.push_back(valueOf(tensor));
    }
    const std::vector<std::string> names = session.GetOutputNames();
    std::vector<const char*> outputNames;
    for (const std::string& name : names)
        outputNames.push_back(name.c_str());
    std::vector<Ort::Value> outputs =
        session.Run({}, inputNames.data(), inputs.data(), inputs.size(), outputNames.data(),
                    outputNames.size());

    NamedTensors results;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        if (const Ort::Value output = std::move(outputs[index]);
            output && output.HasValue() && output.IsTensor())
            results.emplace(names[index], tensorOf(output));
    }
    orRefuse(saveTensors(results, outputFile));
}

} // namespace

int main(int argc, char** argv)
{
    try {
        if (argc != 4)
            refuse("Fixpoint starts this program itself; use fixpoint-cli verify");
        run(argv[1], argv[2], argv[3]);
        return 0;
    } catch (const Refusal& refusal) {
        fmt::println(stderr, "{}", refusal.message);
    } catch (const std::exception& error) {
        fmt::println(stderr, "{}", error.what());
    }
    return 1;
}
