#include "app/runner/runtime.h"
#include "core/run/observing.h"
#include "core/run/run_files.h"
#include "core/support/mapped_file.h"
#include "core/support/refuse.h"

#include <ranges>

// The only program that links ONNX Runtime. core/run/run_files.h says how it is called.

namespace {

using namespace fixpoint;
using namespace fixpoint::runner;

constexpr std::size_t manyNodes = 3000;
constexpr const char* fullDisk = "its results cannot be written; check the free space in TMPDIR";

struct Files {
    const char* model;
    const char* weights;
    const char* inputs;
    const char* result;
    const char* observations;
};

void writeTensors(const NamedTensors& tensors, const char* path)
{
    std::ofstream file(path, std::ios::binary);
    encodeTensors(tensors).writeTo([&](std::string_view block) { file << block; });
    if (!file.flush())
        refuse(fullDisk);
}

NamedTensors runSession(Ort::Session& session, const NamedTensors& given)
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
    std::vector<Ort::Value> outputs =
        session.Run({}, inputNames.data(), inputs.data(), inputs.size(), outputNames.data(),
                    outputNames.size());

    NamedTensors results;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        if (const Ort::Value output = std::move(outputs[index]);
            output && output.HasValue() && output.IsTensor())
            results.emplace(names[index], tensorOf(output.GetConst()));
    }
    return results;
}

void carryOut(const Files& files, const RunOrder& order)
{
    useRuntime(order.settings.library);
    const Ort::Env environment(ORT_LOGGING_LEVEL_FATAL);
    const Observer observer(files.observations, order.settings.budget);
    Ort::CustomOpDomain domain(observerDomain);
    domain.Add(&observer);
    const MappedFile weights(files.weights);
    const std::string model = orRefuse(readFile(files.model, UINT64_MAX));
    std::optional<TemporaryFolder> profiles;

    Ort::SessionOptions options = optionsFor(order.settings);
    if (order.task == RunTask::Run)
        options.Add(domain).DisableMemPattern();
    // Only this mode skips the planning of shared buffers, which is quadratic in the nodes. On the
    // CPU they still run one by one, but a second core is kept busy.
    if (order.nodes > manyNodes && order.settings.provider.empty())
        options.SetExecutionMode(ORT_PARALLEL).SetInterOpNumThreads(2);
    if (order.task == RunTask::Profile)
        options.EnableProfiling((profiles.emplace() / "profile").c_str());
    else
        options.SetIntraOpNumThreads(1);
    if (order.task == RunTask::Optimise)
        options.SetOptimizedModelFilePath(files.result);
    if (!weights.bytes().empty())
        options.AddExternalInitializersFromFilesInMemory(
            {std::string(runWeightsLocation)}, {weights.bytes().data()}, {weights.bytes().size()});
    Ort::Session session(environment, model.data(), model.size(), options);

    const NamedTensors inputs = orRefuse(loadTensors(files.inputs));
    if (order.task == RunTask::Run)
        writeTensors(runSession(session, inputs), files.result);
    if (order.task == RunTask::Profile) {
        for (int run = 0; run < order.runs; ++run)
            runSession(session, inputs);
        std::ofstream(files.result)
            << std::ifstream(
                   session.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get())
                   .rdbuf();
    }
    if (!observer.flush())
        refuse(fullDisk);
}

} // namespace

int main(int argc, char** argv)
{
    std::uint64_t memory = 0;
    try {
        if (argc != 8)
            refuse("Fixpoint starts this program itself; use fixpoint-cli verify");
        endWithParent(argv[1]);
        const RunOrder order = decodeOrder(argv[7]);
        memory = order.settings.memory > 0 ? order.settings.memory : physicalMemory() / 10 * 9;
        limitMemory(memory);
        carryOut({argv[2], argv[3], argv[4], argv[5], argv[6]}, order);
        return 0;
    } catch (const std::exception& error) {
        const std::string_view message = error.what();
        if (message.contains("bad_alloc") || message.contains("Failed to allocate"))
            fmt::println(stderr, "it needs more memory than the limit of {} MB", memory >> 20U);
        else
            fmt::println(stderr, "{}", message);
    }
    return 1;
}
