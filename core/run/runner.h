#pragma once

#include "core/ir/model.h"
#include "core/support/context.h"

#include <unordered_map>

// ONNX Runtime runs in a child process, fixpoint-runner, since a bad model can crash it.

namespace fixpoint {

enum class Optimisation { None, Basic, All };

struct RunSettings {
    Optimisation optimisation = Optimisation::None;
    /// As ONNX Runtime calls it, with or without "ExecutionProvider". Empty for the CPU.
    std::string provider;
    /// The user's own ONNX Runtime. Empty for the one that comes with Fixpoint.
    std::filesystem::path library;
    std::vector<std::filesystem::path> customOperators;
    /// A run that takes longer is stopped.
    std::int64_t seconds = 600;
    /// In bytes; 0 for nine tenths of the machine's.
    std::uint64_t memory = 0;
    /// How many bytes of observed values a run keeps on disk. Of the rest it keeps the types.
    std::uint64_t budget = 8ULL << 30U;
    std::map<std::string, std::string> providerOptions;
    /// A plug-in, whose provider is taken where none is named.
    std::filesystem::path providerLibrary;

    bool isOnCpu() const;
    /// The same on another provider, or for "" on the CPU. Its options do not carry over.
    RunSettings onProvider(const std::string& other) const;
    bool operator==(const RunSettings&) const = default;
};

/// For a transform's own runs: the user's library, operators and limits, on the CPU.
RunSettings settingsIn(const Context& context, Optimisation optimisation = Optimisation::None);

/// Tensors and sequences of any graph.
using Observed = std::vector<std::pair<ValueId, Type>>;

struct RunRequest {
    NamedTensors inputs;
    Observed observed;
    RunSettings settings;
};

/// Several runs of a model that is loaded once.
struct RunSeries {
    std::vector<NamedTensors> inputs;
    Observed observed;
    RunSettings settings;
};

/// Its tensors stay in a file without a name, for as long as anyone holds one of them.
struct RunResult {
    /// Those that are tensors.
    NamedTensors outputs;
    /// The other outputs: a sequence's items, a map's keys and values, or what an optional holds.
    std::map<std::string, std::vector<Tensor>> containers;
    /// One tensor for each trip of a loop, call of a function or item of a sequence.
    std::unordered_map<ValueId, std::vector<Tensor>> observed;
    /// How many have lost their elements to the budget.
    std::size_t dropped = 0;
    /// The version of ONNX Runtime.
    std::string runtime;
    /// How long ONNX Runtime took. Only a Session tells.
    std::int64_t nanoseconds = 0;

    /// Null where the run did not come by the value.
    const Tensor* last(ValueId value) const;
};

/// In bytes of weights.
inline constexpr std::uint64_t largestWholeRun = 768U << 20U;

/// For a program's Context: FIXPOINT_RUNNER, or else the runner beside the running program.
std::filesystem::path findRunner();

Result<RunResult> run(const Model& model, const RunRequest& request, const Context& context);
/// A result for each set of inputs. A model with more weights than `mostWholeBytes` is run piece by
/// piece where that keeps the numbers, so that memory does not grow with it.
std::vector<Result<RunResult>> runEach(const Model& model, const RunSeries& series,
                                       const Context& context,
                                       std::uint64_t mostWholeBytes = largestWholeRun);
/// Only the outputs.
Result<NamedTensors> runModel(const Model& model, const NamedTensors& inputs,
                              const Context& context, const RunSettings& settings = {});
/// Of the library that the settings lead to; empty where there is none.
std::string runtimeVersion(const RunSettings& settings, const Context& context);
/// Only loads it.
Result<> loadInRuntime(const Model& model, const RunSettings& settings, const Context& context);
/// Whether a failure says nothing about the model: there is no runtime, or it lacks an operator, an
/// opset or the IR version, or a limit was reached.
bool isBeyondRuntime(const Error& failure, const Model& model, const RunSettings& settings,
                     const Context& context);
/// A model of one Identity, with the opsets and the IR version of another. Its input is "x".
Model trivialModelLike(const Model& model);
/// The graph that ONNX Runtime makes of a model, and then runs.
Result<Model> optimisedByRuntime(const Model& model, const RunSettings& settings,
                                 const Context& context);
/// The text of ONNX Runtime's profile of several runs.
Result<std::string> profileInRuntime(const Model& model, const RunRequest& request, int runs,
                                     const Context& context);

} // namespace fixpoint
