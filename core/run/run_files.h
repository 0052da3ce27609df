#pragma once

#include "core/io/tensor_codec.h"
#include "core/run/runner.h"
#include "core/support/conversation.h"

// How a run passes between Fixpoint and
// `fixpoint-runner PARENT ORDER MODEL INPUTS RESULT STAGES WEIGHTS...`.

namespace fixpoint {

/// A model of a later one is run as if it had this.
inline constexpr std::int64_t newestRunIrVersion = 13;

/// What MODEL calls one of the files WEIGHTS.
std::string runWeightsLocation(std::size_t position);

/// To serve is to answer each RunMessage with the records of one run. The first answer comes
/// unasked, once the model is loaded.
enum class RunTask { Run, Load, Optimise, Profile, Serve };

struct RunOrder {
    RunTask task = RunTask::Run;
    RunSettings settings;
    int runs = 1;
    /// Of the model, where a large one may be run in another way.
    std::size_t nodes = 0;
    /// False where the runtime's own layout of the weights would change nothing but the speed.
    bool needsPacking = true;
};

std::string encodeOrder(const RunOrder& order);
RunOrder decodeOrder(std::string_view text);

struct RunMessage {
    NamedTensors inputs;
    /// Whether the other inputs of the run before stay.
    bool keepsOthers = false;
};

std::string encodeMessage(const RunMessage& message);
/// Throws a Refusal.
RunMessage decodeMessage(std::string bytes);

/// The runner's exit status tells the kind of its failure.
int statusOfKind(ErrorKind kind);
ErrorKind kindOfStatus(int status);

/// The files of one series of runs. They have no names, so a kill leaves none. Failures throw a
/// Refusal.
class RunFiles {
public:
    RunFiles(const Model& model, std::span<const NamedTensors> inputs, const std::stop_token& stop);

    Result<ProcessEnd> runWith(const std::filesystem::path& runner, const RunOrder& order,
                               const std::stop_token& stop) const;
    std::unique_ptr<Conversation> serveWith(const std::filesystem::path& runner,
                                            const RunOrder& order) const;
    /// The runner reads weights from the model's own files, so what it gives holds only after this.
    void checkSourcesUnchanged() const;
    std::string log() const;
    /// The records, the optimised model or the profile. What has opened it can go on reading after
    /// this object is gone.
    std::string resultPath() const { return result_.path(); }
    /// The runner adds a byte to STAGES once it has loaded the model, and after each run.
    std::size_t stagesDone() const;

private:
    WireWriter encode(const Model& model, TensorWriter& tensors);
    std::vector<int> shared() const;
    std::vector<std::string> argumentsFor(const RunOrder& order) const;

    /// A weight from each file that the runner reads itself. All others are copied to `weights_`.
    std::vector<Bytes> sources_;
    ScratchFile model_;
    ScratchFile weights_;
    ScratchFile inputs_;
    ScratchFile result_;
    ScratchFile stages_;
    ScratchFile log_;
};

/// Moves the large initializers of bodies out of them, which keeps the results.
Model withWeightsInMainGraph(Model model);

/// What a RunFiles has written into INPUTS, for that many runs.
Result<std::vector<NamedTensors>> loadInputs(const std::filesystem::path& path, int runs);

} // namespace fixpoint
