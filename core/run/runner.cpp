#include "core/run/runner.h"

#include "core/infer/analysis.h"
#include "core/io/model_file.h"
#include "core/run/observing.h"
#include "core/run/pieces.h"
#include "core/run/result_file.h"
#include "core/run/run_failures.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"
#include "core/tensor/constants.h"
#include "core/tensor/tensor_data.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <ranges>
#include <thread>

namespace fixpoint {
namespace {

/// Looks at a run now and then. Asks for a stop when it takes too long, or when another token does.
class Watch {
public:
    Watch(const RunFiles& files, const RunOrder& order, const Context& context)
        : onOuterStop_(context.stop, [this] { source_.request_stop(); }),
          clock_([&, this](const std::stop_token& isOver) { keep(files, order, context, isOver); })
    {
    }

    std::stop_token token() const { return source_.get_token(); }

private:
    void keep(const RunFiles& files, const RunOrder& order, const Context& context,
              const std::stop_token& isOver)
    {
        using Clock = std::chrono::steady_clock;
        constexpr std::chrono::milliseconds pause(100);
        const std::chrono::seconds limit(order.settings.seconds);
        Clock::time_point deadline = Clock::now() + limit;
        std::size_t stages = 0;
        std::mutex mutex;
        std::unique_lock lock(mutex);
        while (Clock::now() < deadline) {
            std::condition_variable_any().wait_for(lock, isOver, pause, [] { return false; });
            if (isOver.stop_requested())
                return;
            if (std::exchange(stages, files.stagesDone()) != stages)
                deadline = Clock::now() + limit;
            context.progress(static_cast<double>(stages) / (order.runs + 1));
        }
        source_.request_stop();
    }

    std::stop_source source_;
    std::stop_callback<std::function<void()>> onOuterStop_;
    std::jthread clock_;
};

void carryOut(const RunFiles& files, const RunOrder& order, const Context& context)
{
    requireRunner(context);
    spdlog::debug("Running the model in ONNX Runtime");
    const Watch watch(files, order, context);
    const Result<ProcessEnd> end = files.runWith(context.runner, order, watch.token());
    if (!end)
        throw Refusal(end.error().message, ErrorKind::NoRuntime);
    files.checkSourcesUnchanged();
    if (context.stop.stop_requested())
        refuse("The run was cancelled");
    if (watch.token().stop_requested())
        refuseAtTimeLimit(order.settings);
    checkRunnerEnd(*end, order.task == RunTask::Load ? "load" : "run", files);
}

/// Takes the values that could only be observed as outputs back off those.
void sortOutputs(RunResult& result, const Model& model, const Model& observing,
                 const Observed& observed)
{
    for (const ValueId value : observed | std::views::keys) {
        const auto found = result.outputs.find(model.values[value].name);
        if (found != result.outputs.end() && model.values[value].graph == Model::mainGraph)
            result.observed.try_emplace(value, 1, found->second);
    }
    for (const Declaration& added :
         *observing.main().outputs | std::views::drop(model.main().outputs->size()))
        result.outputs.erase(model.values[added.value].name);
}

/// Some kernels for such weights compute in another way once they have packed them.
bool hasNarrowWeights(const Model& model)
{
    const auto isNarrow = [](const Tensor& tensor) {
        return bitWidth(tensor.dtype) < 32 && tensor.dtype != DType::Bool;
    };
    for (std::size_t graph = 0; graph < model.graphs.size(); ++graph) {
        for (const Initializer& weight : *model.graphs[GraphId{graph}].initializers) {
            if (isNarrow(*weight.tensor))
                return true;
        }
        for (const NodeId node : *model.graphs[GraphId{graph}].nodes) {
            if (constantOf(model.nodes[node]).transform(isNarrow).value_or(false))
                return true;
        }
    }
    return false;
}

/// In one process. It gives fewer results than it has inputs only after a crash in a run.
std::vector<Result<RunResult>> runUntilCrash(const Model& model, const RunSeries& series,
                                             std::span<const NamedTensors> inputs,
                                             const Context& context)
{
    const Model observing = withObservers(model, series.observed);
    const RunFiles files(observing, inputs, context.stop);
    const RunOrder order{RunTask::Run, series.settings, static_cast<int>(inputs.size()),
                         observing.nodes.size(), hasNarrowWeights(model)};
    const Result<> end = attempt([&] { carryOut(files, order, context); });
    files.checkSourcesUnchanged();
    std::vector<Result<RunResult>> results =
        readResults(Bytes(orRefuse(InputFile::open(files.resultPath()))), observing);
    for (Result<RunResult>& result : results) {
        if (result)
            sortOutputs(*result, model, observing, series.observed);
        else
            result.error() = runtimeError(result.error().kind, "run", result.error().message);
    }
    if (!end && results.size() < inputs.size()) {
        const bool crashedInRun = end.error().kind == ErrorKind::Crash && files.stagesDone() > 0;
        results.resize(crashedInRun ? results.size() + 1 : inputs.size(),
                       std::unexpected(end.error()));
    }
    if (results.empty())
        throw Refusal("fixpoint-runner has given no result", ErrorKind::NoRuntime);
    return results;
}

std::vector<Result<RunResult>> runWhole(const Model& model, const RunSeries& series,
                                        const Context& context)
{
    std::vector<Result<RunResult>> results;
    while (results.size() < series.inputs.size()) {
        const auto rest = std::span(series.inputs).subspan(results.size());
        const auto more = attempt([&] { return runUntilCrash(model, series, rest, context); });
        if (more)
            results.append_range(*more);
        else
            results.resize(series.inputs.size(), std::unexpected(more.error()));
    }
    return results;
}

} // namespace

bool RunSettings::isOnCpu() const
{
    const std::string name = lowerCase(provider);
    return (name.empty() && providerLibrary.empty()) || name == "cpu" ||
           name == "cpuexecutionprovider";
}

RunSettings RunSettings::onProvider(const std::string& other) const
{
    RunSettings settings = *this;
    settings.provider = other;
    settings.providerOptions.clear();
    if (other.empty())
        settings.providerLibrary.clear();
    return settings;
}

RunSettings settingsIn(const Context& context, Optimisation optimisation)
{
    RunSettings settings = context.runtime ? context.runtime->onProvider("") : RunSettings();
    settings.optimisation = optimisation;
    return settings;
}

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
    return runEach(model, {{request.inputs}, request.observed, request.settings}, context).front();
}

std::vector<Result<RunResult>> runEach(const Model& model, const RunSeries& series,
                                       const Context& context, std::uint64_t mostWholeBytes)
{
    // An optimiser or another provider would treat the pieces otherwise than the whole.
    const bool mayCut =
        series.settings.isOnCpu() && series.settings.optimisation == Optimisation::None;
    if (!mayCut || weightBytesOf(model) <= mostWholeBytes)
        return runWhole(model, series, context);
    // A piece takes three times its weights to load, and two models run side by side.
    return runInPieces(model, series, mostWholeBytes / 6, runWhole, context);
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

bool isBeyondRuntime(const Error& failure, const Model& model, const RunSettings& settings,
                     const Context& context)
{
    if (failure.kind == ErrorKind::Crash || failure.kind == ErrorKind::InputsRefused)
        return false;
    if (failure.kind != ErrorKind::ModelRefused)
        return true;
    const TypedGraph types = Inferencer().types(model);
    const bool lacksLibrary =
        settings.customOperators.empty() &&
        std::ranges::contains(types.problems(), ProblemKind::UnknownOperator, &Problem::kind);
    return lacksLibrary || !loadInRuntime(trivialModelLike(model), settings, context);
}

std::string runtimeVersion(const RunSettings& settings, const Context& context)
{
    Model old;
    old.header.edit().irVersion = 7;
    const RunRequest request{{{"x", tensorOfReals(DType::Float32, {1}, std::array{0.0})}},
                             {},
                             {.library = settings.library}};
    return run(trivialModelLike(old), request, {context.runner, context.stop})
        .value_or(RunResult{})
        .runtime;
}

Model trivialModelLike(const Model& model)
{
    Model trivial;
    trivial.header =
        ModelHeader{.irVersion = model.header->irVersion, .opsets = model.header->opsets};
    if (!opsetVersion(model.header->opsets, ""))
        trivial.header.edit().opsets.push_back({.version = 13});
    const Type type = Type::tensor(DType::Float32, Shape{1});
    const Declaration input{trivial.values.add({"x", Model::mainGraph}), type};
    const Declaration output{trivial.values.add({"y", Model::mainGraph}), type};
    const NodeId node = trivial.nodes.add({.opType = "Identity",
                                           .inputs = {input.value},
                                           .outputs = {output.value},
                                           .graph = Model::mainGraph});
    trivial.graphs.add({"main", std::vector{node}, std::vector{input}, std::vector{output}});
    return trivial;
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
        const RunFiles files(model, {&request.inputs, 1}, context.stop);
        carryOut(files, {RunTask::Profile, request.settings, runs}, context);
        return orRefuse(readFile(files.resultPath(), UINT32_MAX));
    });
}

} // namespace fixpoint
