#include "app/runner/runtime.h"
#include "core/run/observing.h"
#include "core/run/run_files.h"
#include "core/support/mapped_file.h"
#include "core/support/refuse.h"

#include <cerrno>
#include <ranges>

// The only program that loads ONNX Runtime. core/run/run_files.h says how it is called.

namespace {

using namespace fixpoint;
using namespace fixpoint::runner;

constexpr std::size_t manyNodes = 3000;

struct Files {
    const char* model;
    const char* weights;
    const char* inputs;
    const char* result;
    const char* stages;
};

std::uint64_t memoryLimit(const RunSettings& settings)
{
    return settings.memory > 0 ? settings.memory : physicalMemory() / 10 * 9;
}

/// As `attempt`, for calls of ONNX Runtime. A failure that tells no more is of the given kind.
template <class Work>
auto callRuntime(ErrorKind kind, const RunSettings& settings, const Work& work)
{
    return attempt([&] {
        errno = 0;
        try {
            return work();
        } catch (const std::exception& error) {
            // ONNX Runtime gives a failed allocation no code of its own.
            if (errno == ENOMEM)
                throw Refusal(fmt::format("it needs more memory than the limit of {} MB",
                                          memoryLimit(settings) >> 20U),
                              ErrorKind::Limit);
            const auto* own = dynamic_cast<const Ort::Exception*>(&error);
            const bool lacksKernel = own && own->GetOrtErrorCode() == ORT_NOT_IMPLEMENTED;
            throw Refusal(error.what(), lacksKernel ? ErrorKind::NoKernel : kind);
        }
    });
}

std::vector<Ort::Value> runSession(Ort::Session& session, const NamedTensors& given)
{
    std::vector<const char*> inputNames;
    std::vector<Ort::Value> inputs;
    for (const auto& [name, tensor] : given) {
        inputNames.push_back(name.c_str());
        inputs.push_back(valueOf(tensor));
    }
    const std::vector<std::string> names = session.GetOutputNames();
    const std::vector outputNames(std::from_range,
                                  names | std::views::transform(&std::string::c_str));
    return session.Run({}, inputNames.data(), inputs.data(), inputs.size(), outputNames.data(),
                       outputNames.size());
}

Ort::Session load(const Ort::Env& environment, Ort::SessionOptions& options, const Files& files,
                  const RunOrder& order, const MappedFile& weights)
{
    // Only this mode skips the planning of shared buffers, which is quadratic in the nodes. On the
    // CPU they still run one by one, but a second core is kept busy.
    if (order.nodes > manyNodes && order.settings.isOnCpu())
        options.SetExecutionMode(ORT_PARALLEL).SetInterOpNumThreads(2);
    if (order.task != RunTask::Profile)
        options.SetIntraOpNumThreads(1);
    if (order.task == RunTask::Optimise)
        options.SetOptimizedModelFilePath(files.result);
    if (!weights.bytes().empty())
        options.AddExternalInitializersFromFilesInMemory(
            {std::string(runWeightsLocation)}, {weights.bytes().data()}, {weights.bytes().size()});
    const std::string model = orRefuse(readFile(files.model, UINT64_MAX));
    return orRefuse(callRuntime(ErrorKind::ModelRefused, order.settings, [&] {
        return Ort::Session(environment, model.data(), model.size(), options);
    }));
}

void runSeries(Ort::Session& session, const Files& files, const RunOrder& order,
               ResultWriter& results)
{
    std::ofstream stages(files.stages);
    stages.put('.').flush();
    for (const NamedTensors& inputs : orRefuse(loadInputs(files.inputs, order.runs))) {
        results.endRun(callRuntime(ErrorKind::InputsRefused, order.settings, [&] {
            for (std::int64_t position = 0; const Ort::Value& output : runSession(session, inputs))
                results.addOutput(position++, output.GetConst());
        }));
        stages.put('.').flush();
    }
}

void profile(Ort::Session& session, const Files& files, const RunOrder& order)
{
    const NamedTensors inputs = orRefuse(loadInputs(files.inputs, 1)).front();
    for (int run = 0; run < order.runs; ++run)
        orRefuse(callRuntime(ErrorKind::InputsRefused, order.settings,
                             [&] { runSession(session, inputs); }));
    std::ofstream(files.result)
        << std::ifstream(session.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get())
               .rdbuf();
}

void carryOut(const Files& files, const RunOrder& order)
{
    const std::string version = useRuntime(order.settings.library);
    Ort::Env environment(ORT_LOGGING_LEVEL_FATAL);
    Ort::SessionOptions options = optionsFor(environment, order.settings);
    const MappedFile weights(files.weights);
    if (order.task == RunTask::Run) {
        ResultWriter results(files.result, order.settings.budget, version);
        const Observer observer(results);
        Ort::CustomOpDomain domain(observerDomain);
        domain.Add(&observer);
        options.Add(domain).DisableMemPattern();
        Ort::Session session = load(environment, options, files, order, weights);
        runSeries(session, files, order, results);
    } else if (order.task == RunTask::Profile) {
        const TemporaryFolder profiles;
        options.EnableProfiling((profiles / "profile").c_str());
        Ort::Session session = load(environment, options, files, order, weights);
        profile(session, files, order);
    } else {
        load(environment, options, files, order, weights);
    }
}

} // namespace

int main(int argc, char** argv)
{
    try {
        if (argc != 8)
            refuse("Fixpoint starts this program itself; use fixpoint-cli verify");
        endWithParent(argv[1]);
        const RunOrder order = decodeOrder(argv[7]);
        limitMemory(memoryLimit(order.settings));
        carryOut({argv[2], argv[3], argv[4], argv[5], argv[6]}, order);
        return 0;
    } catch (const std::exception& error) {
        fmt::println(stderr, "{}", error.what());
        const auto* refusal = dynamic_cast<const Refusal*>(&error);
        return statusOfKind(refusal ? refusal->kind : ErrorKind::NoRuntime);
    }
}
