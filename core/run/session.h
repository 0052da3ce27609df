#pragma once

#include "core/run/runner.h"

namespace fixpoint {

class Conversation;
class RunFiles;

/// A model that stays loaded in a runner, for runs whose inputs come one at a time. It has all
/// cores, as an application gives it. One thread may use it at a time.
class Session {
public:
    /// Throws a Refusal where the model does not load.
    Session(Model model, RunSettings settings, Context context);
    ~Session();

    /// The outputs are in memory. After a crash or a limit, the next run loads the model again.
    Result<RunResult> run(const NamedTensors& inputs);
    /// The version of ONNX Runtime.
    const std::string& runtime() const { return runtime_; }

private:
    void load();
    std::string requestFor(const NamedTensors& inputs);
    RunResult awaitResult(std::string_view task);

    Model model_;
    RunSettings settings_;
    Context context_;
    std::unique_ptr<RunFiles> files_;
    std::unique_ptr<Conversation> runner_;
    /// What the runner still holds, and so need not get again.
    NamedTensors lastInputs_;
    std::string runtime_;
};

} // namespace fixpoint
