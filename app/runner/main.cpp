#include "app/runner/runtime.h"
#include "core/run/observing.h"
#include "core/run/run_files.h"
#include "core/support/mapped_file.h"
#include "core/support/refuse.h"

#include <cerrno>
#include <chrono>
#include <deque>
#include <ranges>
#include <sstream>

// The only program that loads ONNX Runtime. core/run/run_files.h says how it is called.

namespace {

using namespace fixpoint;
using namespace fixpoint::runner;

constexpr std::size_t manyNodes = 3000;

struct Files {
    const char* model;
    const char* inputs;
    const char* result;
    const char* stages;
    std::span<char* const> weights;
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

/// The inputs of a run, as ONNX Runtime holds them.
class HeldInputs {
public:
    explicit HeldInputs(const NamedTensors& inputs = {}) { update(inputs); }

    void update(const NamedTensors& inputs)
    {
        for (const auto& [name, tensor] : inputs) {
            Ort::Value value = valueOf(tensor);
            if (const auto held = std::ranges::find(names_, name); held != names_.end()) {
                values_[static_cast<std::size_t>(held - names_.begin())] = std::move(value);
            } else {
                names_.push_back(name);
                values_.push_back(std::move(value));
            }
        }
    }

    std::vector<Ort::Value> runIn(Ort::Session& session) const
    {
        const auto pointersTo = [](const std::vector<std::string>& names) {
            return std::vector(std::from_range, names | std::views::transform(&std::string::c_str));
        };
        const std::vector<std::string> outputs = session.GetOutputNames();
        return session.Run({}, pointersTo(names_).data(), values_.data(), values_.size(),
                           pointersTo(outputs).data(), outputs.size());
    }

private:
    std::vector<std::string> names_;
    std::vector<Ort::Value> values_;
};

void addOutputs(ResultWriter& results, const std::vector<Ort::Value>& outputs)
{
    for (std::int64_t position = 0; const Ort::Value& output : outputs)
        results.addOutput(position++, output.GetConst());
}

Ort::Session load(const Ort::Env& environment, Ort::SessionOptions& options, const Files& files,
                  const RunOrder& order, const std::deque<MappedFile>& weights)
{
    // Only this mode skips the planning of shared buffers, which is quadratic in the nodes. On the
    // CPU they still run one by one, but a second core is kept busy.
    if (order.nodes > manyNodes && order.settings.isOnCpu())
        options.SetExecutionMode(ORT_PARALLEL).SetInterOpNumThreads(2);
    if (order.task != RunTask::Profile && order.task != RunTask::Serve)
        options.SetIntraOpNumThreads(1);
    if (order.task == RunTask::Optimise)
        options.SetOptimizedModelFilePath(files.result);
    for (std::size_t next = 0; const MappedFile& file : weights) {
        const std::string location = runWeightsLocation(next++);
        if (!file.bytes().empty())
            options.AddExternalInitializersFromFilesInMemory({location}, {file.bytes().data()},
                                                             {file.bytes().size()});
    }
    const std::string model = orRefuse(readFile(files.model, UINT64_MAX));
    return orRefuse(callRuntime(ErrorKind::ModelRefused, order.settings, [&] {
        return Ort::Session(environment, model.data(), model.size(), options);
    }));
}

/// For a few runs, copying and packing the weights takes longer than the runs.
void spareCopiesOfWeights(Ort::SessionOptions& options, const RunOrder& order)
{
    if (!order.settings.isOnCpu() || order.settings.optimisation != Optimisation::None)
        return;
    options.AddConfigEntry("session.use_external_initializer_file_buffers_directly", "1");
    if (!order.needsPacking)
        options.AddConfigEntry("session.disable_prepacking", "1");
}

void runSeries(Ort::Session& session, const Files& files, const RunOrder& order,
               ResultWriter& results)
{
    std::ofstream stages(files.stages);
    stages.put('.').flush();
    for (const NamedTensors& inputs : orRefuse(loadInputs(files.inputs, order.runs))) {
        results.endRun(callRuntime(ErrorKind::InputsRefused, order.settings, [&] {
            addOutputs(results, HeldInputs(inputs).runIn(session));
        }));
        stages.put('.').flush();
    }
}

void serve(Ort::Session& session, const RunOrder& order, std::string_view version)
{
    using Clock = std::chrono::steady_clock;
    const Channel parent = Channel::toParent();
    std::ostringstream reply;
    ResultWriter results(reply, order.settings.budget, version);
    results.endRun({});
    HeldInputs inputs;
    while (parent.send(reply.view())) {
        std::optional<std::string> request = parent.receive();
        if (!request)
            return;
        reply.str({});
        std::chrono::nanoseconds taken{};
        const Result<> end = callRuntime(ErrorKind::InputsRefused, order.settings, [&] {
            const RunMessage message = decodeMessage(std::move(*request));
            if (!message.keepsOthers)
                inputs = HeldInputs();
            inputs.update(message.inputs);
            const Clock::time_point start = Clock::now();
            const std::vector<Ort::Value> outputs = inputs.runIn(session);
            taken = Clock::now() - start;
            addOutputs(results, outputs);
        });
        results.endRun(end, taken.count());
    }
}

void profile(Ort::Session& session, const Files& files, const RunOrder& order)
{
    const NamedTensors inputs = orRefuse(loadInputs(files.inputs, 1)).front();
    for (int run = 0; run < order.runs; ++run)
        orRefuse(callRuntime(ErrorKind::InputsRefused, order.settings,
                             [&] { HeldInputs(inputs).runIn(session); }));
    std::ofstream(files.result)
        << std::ifstream(session.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get())
               .rdbuf();
}

void carryOut(const Files& files, const RunOrder& order)
{
    const std::string version = useRuntime(order.settings.library);
    Ort::Env environment(ORT_LOGGING_LEVEL_FATAL);
    Ort::SessionOptions options = optionsFor(environment, order.settings);
    const std::deque<MappedFile> weights(files.weights.begin(), files.weights.end());
    if (order.task == RunTask::Run) {
        std::ofstream file(files.result, std::ios::binary);
        ResultWriter results(file, order.settings.budget, version);
        const Observer observer(results);
        Ort::CustomOpDomain domain(observerDomain);
        domain.Add(&observer);
        options.Add(domain).DisableMemPattern();
        spareCopiesOfWeights(options, order);
        Ort::Session session = load(environment, options, files, order, weights);
        runSeries(session, files, order, results);
    } else if (order.task == RunTask::Serve) {
        // Between runs, the cores are needed to prepare the next sample.
        options.AddConfigEntry("session.force_spinning_stop", "1");
        Ort::Session session = load(environment, options, files, order, weights);
        serve(session, order, version);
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
        if (argc < 8)
            refuse("Fixpoint starts this program itself; use fixpoint-cli verify");
        const RunOrder order = decodeOrder(argv[2]);
        // That would end it with the thread that has started it. A Conversation sees to its own.
        if (order.task != RunTask::Serve)
            endWithParent(argv[1]);
        limitMemory(memoryLimit(order.settings));
        carryOut({argv[3], argv[4], argv[5], argv[6], {argv + 7, argv + argc}}, order);
        return 0;
    } catch (const std::exception& error) {
        fmt::println(stderr, "{}", error.what());
        const auto* refusal = dynamic_cast<const Refusal*>(&error);
        return statusOfKind(refusal ? refusal->kind : ErrorKind::NoRuntime);
    }
}
