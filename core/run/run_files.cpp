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
    content.writeTo([&](const Bytes& block) {
        if (stop.stop_requested())
            refuse("The run was cancelled");
        orRefuse(file.append(block));
    });
}

/// onnx writes its own IR version into every model, whether or not that uses anything new.
Model withRunnableIrVersion(Model model)
{
    if (model.header->irVersion > newestRunIrVersion)
        model.header.edit().irVersion = newestRunIrVersion;
    return model;
}

bool isLargeWeight(const Tensor& tensor)
{
    return rawSize(tensor) >= smallestSeparateWeight && !tensor.sparse;
}

/// ONNX Runtime takes weights from memory only for the constants of the main graph.
std::vector<const Tensor*> separateWeightsOf(const Model& model)
{
    std::vector<const Tensor*> weights;
    for (const auto& [value, tensor] : *model.main().initializers)
        weights.push_back(&*tensor);
    for (const NodeId id : *model.main().nodes) {
        const Node& node = model.nodes[id];
        if (NodePorts::Traits::of(node).isConstant && !node.attributes.empty())
            weights.push_back(node.attributes.front().tensor());
    }
    std::erase_if(weights, [](const Tensor* tensor) { return !tensor || !isLargeWeight(*tensor); });
    return weights;
}

const InputFile* fileHolding(const Bytes& bytes)
{
    return dynamic_cast<const InputFile*>(bytes.source());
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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunOrder, task, settings, runs, nodes, needsPacking)

std::string runWeightsLocation(std::size_t position)
{
    return fmt::format("weights{}", position);
}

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
    TensorWriter tensors;
    WireWriter encoded = encode(model, tensors);
    if (encoded.size() > largestProtobuf)
        encoded = encode(withWeightsInMainGraph(model), tensors);
    if (encoded.size() > largestProtobuf)
        refuse("Besides its large weights the model holds more than 2 GB, which is the limit for a "
               "run");
    fillScratch(model_, encoded, stop);
    fillScratch(weights_, tensors.externalData(), stop);
    fillScratch(inputs_, encodeInputs(inputs), stop);
}

WireWriter RunFiles::encode(const Model& model, TensorWriter& tensors)
{
    // Each takes an argument and a descriptor, and a model may have a file for every weight.
    constexpr std::size_t mostSources = 64;
    const std::vector<const Tensor*> weights = separateWeightsOf(model);
    std::map<const ByteSource*, std::string> locations;
    sources_.clear();
    for (const Tensor* weight : weights) {
        const InputFile* file = fileHolding(weight->data);
        if (file && sources_.size() < mostSources &&
            locations.emplace(file, runWeightsLocation(sources_.size() + 1)).second)
            sources_.push_back(weight->data);
    }
    tensors = {[separate = std::unordered_set(std::from_range, weights)](const Tensor& tensor) {
                   return separate.contains(&tensor);
               },
               runWeightsLocation(0)};
    tensors.referTo(std::move(locations));
    checkSourcesUnchanged();
    return encodeModel(withRunnableIrVersion(model), tensors);
}

void RunFiles::checkSourcesUnchanged() const
{
    for (const Bytes& weight : sources_)
        orRefuse(fileHolding(weight)->checkUnchanged());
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

std::vector<int> RunFiles::shared() const
{
    std::vector<int> descriptors;
    for (const ScratchFile* file : {&model_, &inputs_, &result_, &stages_, &weights_})
        descriptors.push_back(file->descriptor());
    for (const Bytes& weight : sources_)
        descriptors.push_back(fileHolding(weight)->descriptor());
    return descriptors;
}

std::vector<std::string> RunFiles::argumentsFor(const RunOrder& order) const
{
    std::vector<std::string> arguments{processNumber(), encodeOrder(order)};
    arguments.append_range(shared() | std::views::transform(pathOfDescriptor));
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
