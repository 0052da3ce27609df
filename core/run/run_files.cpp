#include "core/run/run_files.h"

#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <array>
#include <unordered_set>

namespace fixpoint {
namespace {

constexpr std::uint64_t longestLog = 1U << 24U;
constexpr std::uint64_t smallestSeparateWeight = 1U << 16U;

void fillScratch(const ScratchFile& file, const WireWriter& content, const std::stop_token& stop)
{
    content.writeTo([&](std::string_view block) {
        if (stop.stop_requested())
            refuse("The run was cancelled");
        orRefuse(file.append(block));
    });
}

} // namespace

RunFiles::RunFiles(const Model& model, const NamedTensors& inputs, const std::stop_token& stop)
{
    // ONNX Runtime takes weights from memory only for the main graph's initializers.
    std::unordered_set<const Tensor*> separate;
    for (const auto& [value, tensor] : *model.main().initializers) {
        if (rawSize(*tensor) >= smallestSeparateWeight && !tensor->sparse)
            separate.insert(&*tensor);
    }
    TensorWriter tensors([&](const Tensor& tensor) { return separate.contains(&tensor); },
                         std::string(runWeightsLocation));
    const WireWriter encoded = encodeModel(model, tensors);
    if (encoded.size() > largestProtobuf)
        refuse("Besides the initializers of its main graph the model holds more than 2 GB, which "
               "is the limit for a run");
    fillScratch(model_, encoded, stop);
    fillScratch(weights_, tensors.externalData(), stop);
    fillScratch(inputs_, encodeTensors(inputs), stop);
}

ProcessEnd RunFiles::runWith(const std::filesystem::path& runner, const std::stop_token& stop) const
{
    const std::array files{&model_, &weights_, &inputs_, &outputs_};
    std::vector<std::string> arguments{processNumber()};
    for (const ScratchFile* file : files)
        arguments.push_back(file->path());
    return orRefuse(runProcess(runner, arguments, files, log_, stop));
}

std::string RunFiles::log() const
{
    return orRefuse(readFile(log_.path(), longestLog));
}

NamedTensors RunFiles::outputs() const
{
    return orRefuse(loadTensors(outputs_.path()));
}

WireWriter encodeTensors(const NamedTensors& tensors)
{
    Model model;
    Graph graph{.name = "tensors"};
    for (const auto& [name, tensor] : tensors)
        graph.initializers.edit().push_back({model.values.add({name, Model::mainGraph}), tensor});
    model.graphs.add(std::move(graph));
    TensorWriter inside;
    return encodeModel(model, inside);
}

Result<NamedTensors> loadTensors(const std::filesystem::path& path)
{
    return loadModel(path).transform([](const Model& model) {
        NamedTensors tensors;
        for (const auto& [value, tensor] : *model.main().initializers)
            tensors.emplace(model.values[value].name, *tensor);
        return tensors;
    });
}

} // namespace fixpoint
