#include "core/run/run_files.h"
#include "core/support/mapped_file.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <onnxruntime/core/session/onnxruntime_cxx_api.h>

#include <fstream>

// The only program that links ONNX Runtime. core/run/run_files.h says how it is called.

namespace {

using namespace fixpoint;

/// ONNX Runtime takes ONNX's numbers for element types, but gives its own. These lack
/// float8_e8m0, so the later ones are one less.
DType fromRuntime(ONNXTensorElementDataType number)
{
    if (number == ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT2)
        return DType::UInt2;
    if (number == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT2)
        return DType::Int2;
    return dtypeFromNumber(number);
}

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
    const Tensor header{fromRuntime(info.GetElementType()), info.GetShape()};
    if (header.dtype != DType::String)
        return tensorOfRaw(header.dtype, header.dims,
                           {value.GetTensorData<char>(), rawSize(header).value_or(0)});
    std::vector<std::string> strings;
    for (std::size_t index = 0; index < info.GetElementCount(); ++index)
        strings.push_back(value.GetStringTensorElement(index));
    return tensorOfStrings(header.dims, strings);
}

struct Files {
    const char* model;
    const char* weights;
    const char* inputs;
    const char* outputs;
};

Ort::Session openSession(const Ort::Env& environment, const char* modelFile,
                         const MappedFile& weights)
{
    Ort::SessionOptions options;
    options.SetGraphOptimizationLevel(ORT_DISABLE_ALL).SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
    options.SetIntraOpNumThreads(1);
    const std::string model = orRefuse(readFile(modelFile, UINT64_MAX));
    if (!weights.bytes().empty())
        options.AddExternalInitializersFromFilesInMemory(
            {std::string(runWeightsLocation)}, {weights.bytes().data()}, {weights.bytes().size()});
    return {environment, model.data(), model.size(), options};
}

void writeTensors(const NamedTensors& tensors, const char* path)
{
    std::ofstream file(path, std::ios::binary);
    encodeTensors(tensors).writeTo([&](std::string_view block) { file << block; });
    if (!file.flush())
        refuse("its results cannot be written; check the free space in TMPDIR");
}

void run(const Files& files)
{
    const Ort::Env environment(ORT_LOGGING_LEVEL_FATAL);
    const MappedFile weights(files.weights);
    Ort::Session session = openSession(environment, files.model, weights);

    const NamedTensors given = orRefuse(loadTensors(files.inputs));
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
    writeTensors(results, files.outputs);
}

} // namespace

int main(int argc, char** argv)
{
    try {
        if (argc != 6)
            refuse("Fixpoint starts this program itself; use fixpoint-cli verify");
        endWithParent(argv[1]);
        run({argv[2], argv[3], argv[4], argv[5]});
        return 0;
    } catch (const Refusal& refusal) {
        fmt::println(stderr, "{}", refusal.message);
    } catch (const std::exception& error) {
        fmt::println(stderr, "{}", error.what());
    }
    return 1;
}
