#include "core/run/runner.h"

#include "core/run/run_files.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <spdlog/spdlog.h>

#include <unordered_set>

namespace fixpoint {
namespace {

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

std::filesystem::path findRunner()
{
    if (const char* chosen = std::getenv("FIXPOINT_RUNNER"))
        return chosen;
    return programFolder() / "fixpoint-runner";
}

Result<NamedTensors> runModel(const Model& model, const NamedTensors& inputs,
                              std::span<const ValueId> further, const Context& context)
{
    return attempt([&] {
        const auto& [runner, stop] = context;
        if (runner.empty())
            refuse("The path of fixpoint-runner, which runs models, was not given");
        const RunFiles files(withOutputs(model, further), inputs, stop);
        spdlog::debug("Running the model in ONNX Runtime");
        const ProcessEnd end = files.runWith(runner, stop);
        if (stop.stop_requested())
            refuse("The run was cancelled");
        if (!end.signal.empty())
            refuse("ONNX Runtime crashed on this model ({})", lowerCase(end.signal));
        if (end.status != 0)
            refuse("ONNX Runtime cannot run the model: {}",
                   printable(elided(trimmed(files.log()), 1000)));
        return files.outputs();
    });
}

} // namespace fixpoint
