#include "core/run/runner.h"

#include "core/io/model_file.h"
#include "core/run/observing.h"
#include "core/run/run_files.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <ranges>
#include <thread>

namespace fixpoint {
namespace {

/// Asks for a stop after some time, or when another token does.
class Deadline {
public:
    Deadline(std::chrono::seconds time, const std::stop_token& outer)
        : onOuterStop_(outer, [this] { source_.request_stop(); }),
          clock_([this, time](const std::stop_token& isOver) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, isOver, time, [] { return false; });
              if (!isOver.stop_requested())
                  source_.request_stop();
          })
    {
    }

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::stop_callback<std::function<void()>> onOuterStop_;
    std::jthread clock_;
};

std::string asOneLine(std::string text)
{
    absl::StrReplaceAll({{"\n", " "}}, &text);
    absl::RemoveExtraAsciiWhitespace(&text);
    return text;
}

void carryOut(const RunFiles& files, const RunOrder& order, const Context& context)
{
    if (context.runner.empty())
        refuse("The path of fixpoint-runner, which runs models, was not given");
    spdlog::debug("Running the model in ONNX Runtime");
    const Deadline deadline(std::chrono::seconds(order.settings.seconds), context.stop);
    const ProcessEnd end = files.runWith(context.runner, order, deadline.token());
    if (context.stop.stop_requested())
        refuse("The run was cancelled");
    if (deadline.token().stop_requested())
        refuse("The run was stopped at its limit of {}",
               counted(static_cast<std::size_t>(order.settings.seconds), "second"));
    if (end.signal == "Killed")
        refuse("The system killed the run, most likely for lack of memory");
    if (!end.signal.empty())
        refuse("ONNX Runtime crashed on this model ({})", lowerCase(end.signal));
    if (end.status != 0)
        refuse("ONNX Runtime cannot {} the model: {}", order.task == RunTask::Load ? "load" : "run",
               printable(asOneLine(elided(files.log(), 1000))));
}

} // namespace

const Tensor* RunResult::last(ValueId value) const
{
    const auto found = observed.find(value);
    return found == observed.end() ? nullptr : &found->second.back();
}

std::filesystem::path findRunner()
{
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here sets the environment
    if (const char* chosen = std::getenv("FIXPOINT_RUNNER"))
        return chosen;
    return programFolder() / "fixpoint-runner";
}

Result<RunResult> run(const Model& model, const RunRequest& request, const Context& context)
{
    return attempt([&] {
        const Model observing = withObservers(model, request.observed);
        const RunFiles files(observing, request.inputs, context.stop);
        carryOut(
            files,
            {.task = RunTask::Run, .settings = request.settings, .nodes = observing.nodes.size()},
            context);
        RunResult result = readObservations(files.observationsPath());
        result.outputs = orRefuse(loadTensors(files.resultPath()));
        for (const ValueId value : request.observed | std::views::keys) {
            const auto found = result.outputs.find(model.values[value].name);
            if (found != result.outputs.end() && model.values[value].graph == Model::mainGraph)
                result.observed.try_emplace(value, 1, found->second);
        }
        for (const Declaration& added :
             *observing.main().outputs | std::views::drop(model.main().outputs->size()))
            result.outputs.erase(model.values[added.value].name);
        return result;
    });
}

Result<NamedTensors> runModel(const Model& model, const NamedTensors& inputs,
                              const Context& context, const RunSettings& settings)
{
    return run(model, {inputs, {}, settings}, context).transform([](RunResult result) {
        return std::move(result.outputs);
    });
}

Result<> loadInRuntime(const Model& model, const RunSettings& settings, const Context& context)
{
    return attempt([&] {
        carryOut(RunFiles(model, {}, context.stop),
                 {.task = RunTask::Load, .settings = settings, .nodes = model.nodes.size()},
                 context);
    });
}

Result<Model> optimisedByRuntime(const Model& model, const RunSettings& settings,
                                 const Context& context)
{
    return attempt([&] {
        const RunFiles files(model, {}, context.stop);
        carryOut(files, {RunTask::Optimise, settings}, context);
        return orRefuse(loadModel(files.resultPath()));
    });
}

Result<std::string> profileInRuntime(const Model& model, const RunRequest& request, int runs,
                                     const Context& context)
{
    return attempt([&] {
        const RunFiles files(model, request.inputs, context.stop);
        carryOut(files, {RunTask::Profile, request.settings, runs}, context);
        return orRefuse(readFile(files.resultPath(), UINT32_MAX));
    });
}

} // namespace fixpoint
