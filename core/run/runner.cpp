#include "core/run/runner.h"

#include "core/io/model_file.h"
#include "core/io/save.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/str_replace.h>
#include <spdlog/spdlog.h>

#include <unordered_set>

namespace fixpoint {
namespace {

constexpr std::uint64_t longestLog = 1U << 24U;

std::filesystem::path runnerPath()
{
    if (const char* chosen = std::getenv("FIXPOINT_RUNNER"))
        return chosen;
    return programFolder() / "fixpoint-runner";
}

Model withOutputs(Model model, std::span<const ValueId> further)
{
    std::vector<Declaration>& outputs = model.graphs.edit(Model::mainGraph).outputs.edit();
    std::unordered_set<ValueId> listed;
    for (const Declaration& output : outputs)
        listed.insert(output.value);
    for (const ValueId value : further) {
        if (listed.insert(value).second)
            outputs.push_back({value});
    }
    return model;
}

} // namespace

Result<NamedTensors> runModel(const Model& model, const NamedTensors& inputs,
                              std::span<const ValueId> further, const std::stop_token& stop)
{
    return attempt([&] {
        const TemporaryFolder folder;
        const std::array<std::string, 3> files{folder / "model.onnx", folder / "inputs.onnx",
                                               folder / "outputs.onnx"};
        orRefuse(saveModel(withOutputs(model, further), files[0], {.stop = stop}));
        orRefuse(saveTensors(inputs, files[1]));
        spdlog::debug("Running the model in ONNX Runtime");
        const ProcessEnd end = orRefuse(runProcess(runnerPath(), files, folder / "log", stop));
        if (stop.stop_requested())
            refuse("The run was cancelled");
        if (!end.signal.empty())
            refuse("ONNX Runtime crashed on this model ({})", lowerCase(end.signal));
        if (end.status != 0) {
            const std::string log =
                absl::StrReplaceAll(orRefuse(readFile(folder / "log", longestLog)),
                                    {{"Load model from " + files[0] + " failed:", ""}});
            refuse("ONNX Runtime cannot run the model: {}", printable(elided(trimmed(log), 1000)));
        }
        // The file stays open, and so readable, after its folder is gone.
        return orRefuse(loadTensors(files[2]));
    });
}

Result<> saveTensors(const NamedTensors& tensors, const std::filesystem::path& path)
{
    Model model;
    Graph graph{.name = "tensors"};
    for (const auto& [name, tensor] : tensors)
        graph.initializers.edit().push_back({model.values.add({name, Model::mainGraph}), tensor});
    model.graphs.add(std::move(graph));
    return saveModel(model, path, {.weights = WeightPlacement::Inside});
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
