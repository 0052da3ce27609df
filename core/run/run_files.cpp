#include "core/run/run_files.h"

#include "core/io/model_encoder.h"
#include "core/io/model_file.h"
#include "core/ir/model_index.h"
#include "core/support/refuse.h"
#include "core/tensor/tensor_data.h"

#include <nlohmann/json.hpp>

#include <array>
#include <unordered_set>

namespace fixpoint {
namespace {

/// Clear of those that the shell and the system's loader give.
constexpr int firstStatus = 64;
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

/// onnx writes its own IR version into every model, whether or not that uses anything new.
Model withRunnableIrVersion(Model model)
{
    constexpr std::int64_t newestInRuntime = 13;
    if (model.header->irVersion > newestInRuntime)
        model.header.edit().irVersion = newestInRuntime;
    return model;
}

bool isLargeWeight(const Tensor& tensor)
{
    return rawSize(tensor) >= smallestSeparateWeight && !tensor.sparse;
}

/// ONNX Runtime takes weights from memory only for the constants of the main graph.
TensorWriter separatingWeightsOf(const Model& model)
{
    std::unordered_set<const Tensor*> constants;
    for (const auto& [value, tensor] : *model.main().initializers)
        constants.insert(&*tensor);
    for (const NodeId id : *model.main().nodes) {
        const Node& node = model.nodes[id];
        if (NodePorts::Traits::of(node).isConstant && !node.attributes.empty())
            constants.insert(node.attributes.front().tensor());
    }
    return {[constants = std::move(constants)](const Tensor& tensor) {
                return isLargeWeight(tensor) && constants.contains(&tensor);
            },
            std::string(runWeightsLocation)};
}

/// They pass as the initializers of a model without nodes, each named after its run and its input.
WireWriter encodeInputs(std::span<const NamedTensors> inputs)
{
    Model model;
    Graph graph{.name = "tensors"};
    for (std::size_t run = 0; run < inputs.size(); ++run) {
        for (const auto& [name, tensor] : inputs[run])
            graph.initializers.edit().push_back(
                {model.values.add({fmt::format("{} {}", run, name), Model::mainGraph}), tensor});
    }
    model.graphs.add(std::move(graph));
    TensorWriter inside;
    return encodeModel(model, inside);
}

std::vector<NamedTensors> decodeInputs(const Model& model, int runs)
{
    std::vector<NamedTensors> inputs(static_cast<std::size_t>(runs));
    for (const auto& [value, tensor] : *model.main().initializers) {
        const std::string& key = model.values[value].name;
        inputs.at(std::stoul(key)).emplace(key.substr(key.find(' ') + 1), *tensor);
    }
    return inputs;
}

} // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunSettings, optimisation, provider, library, customOperators,
                                   seconds, memory, budget, providerOptions, providerLibrary)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunOrder, task, settings, runs, nodes)

std::string encodeOrder(const RunOrder& order)
{
    return nlohmann::json(order).dump();
}

RunOrder decodeOrder(std::string_view text)
{
    return nlohmann::json::parse(text);
}

std::string encodeMessage(const RunMessage& message)
{
    return encodeInputs({&message.inputs, 1}).toString() + static_cast<char>(message.keepsOthers);
}

RunMessage decodeMessage(std::string bytes)
{
    const bool keepsOthers = bytes.back() != 0;
    bytes.pop_back();
    return {decodeInputs(orRefuse(loadModelFromBytes(Bytes(std::move(bytes)))), 1).front(),
            keepsOthers};
}

int statusOfKind(ErrorKind kind)
{
    return firstStatus + std::to_underlying(kind);
}

ErrorKind kindOfStatus(int status)
{
    const bool isOwn = status > firstStatus && status <= statusOfKind(ErrorKind::InputsRefused);
    return isOwn ? static_cast<ErrorKind>(status - firstStatus) : ErrorKind::NoRuntime;
}

Model withWeightsInMainGraph(Model model)
{
    const ModelIndex index(model);
    for (const GraphId body : index.graphs()) {
        if (body == Model::mainGraph || model.functionAround(body))
            continue;
        std::vector<Initializer> staying;
        for (const Initializer& weight : *index.model().graphs[body].initializers) {
            const Definition& definition = index.definition(weight.value);
            if (!isLargeWeight(*weight.tensor) || definition.isInput() || definition.isOutput) {
                staying.push_back(weight);
                continue;
            }
            // Several bodies may use one name.
            Value& value = model.values.edit(weight.value);
            value = {fmt::format("{} (weight {})", value.name, weight.value.index),
                     Model::mainGraph};
            model.graphs.edit(Model::mainGraph).initializers.edit().push_back(weight);
        }
        model.graphs.edit(body).initializers = std::move(staying);
    }
    return model;
}

RunFiles::RunFiles(const Model& model, std::span<const NamedTensors> inputs,
                   const std::stop_token& stop)
{
    TensorWriter tensors = separatingWeightsOf(model);
    WireWriter encoded = encodeModel(withRunnableIrVersion(model), tensors);
    if (encoded.size() > largestProtobuf) {
        const Model lighter = withWeightsInMainGraph(withRunnableIrVersion(model));
        tensors = separatingWeightsOf(lighter);
        encoded = encodeModel(lighter, tensors);
    }
    if (encoded.size() > largestProtobuf)
        refuse("Besides its large weights the model holds more than 2 GB, which is the limit for a "
               "run");
    fillScratch(model_, encoded, stop);
    fillScratch(weights_, tensors.externalData(), stop);
    fillScratch(inputs_, encodeInputs(inputs), stop);
}

Result<ProcessEnd> RunFiles::runWith(const std::filesystem::path& runner, const RunOrder& order,
                                     const std::stop_token& stop) const
{
    return runProcess(runner, argumentsFor(order), shared(), log_, stop);
}

std::unique_ptr<Conversation> RunFiles::serveWith(const std::filesystem::path& runner,
                                                  const RunOrder& order) const
{
    std::vector<std::string> words = argumentsFor(order);
    words.insert(words.begin(), runner);
    return std::make_unique<Conversation>(std::move(words), shared(), log_);
}

std::vector<const ScratchFile*> RunFiles::shared() const
{
    return {&model_, &weights_, &inputs_, &result_, &stages_};
}

std::vector<std::string> RunFiles::argumentsFor(const RunOrder& order) const
{
    std::vector<std::string> arguments{processNumber()};
    for (const ScratchFile* file : shared())
        arguments.push_back(file->path());
    arguments.push_back(encodeOrder(order));
    return arguments;
}

std::size_t RunFiles::stagesDone() const
{
    return std::filesystem::file_size(stages_.path());
}

std::string RunFiles::log() const
{
    return orRefuse(readFile(log_.path(), longestLog));
}

Result<std::vector<NamedTensors>> loadInputs(const std::filesystem::path& path, int runs)
{
    return loadModel(path).transform([&](const Model& model) { return decodeInputs(model, runs); });
}

} // namespace fixpoint
