#include "core/run/session.h"

#include "core/run/result_file.h"
#include "core/run/run_failures.h"
#include "core/support/refuse.h"

#include <chrono>
#include <ranges>

namespace fixpoint {

Session::Session(Model model, RunSettings settings, Context context)
    : model_(std::move(model)), settings_(std::move(settings)), context_(std::move(context))
{
    requireRunner(context_);
    load();
}

Session::~Session() = default;

Result<RunResult> Session::run(const NamedTensors& inputs)
{
    return attempt([&] {
        if (!runner_)
            load();
        // Where the runner is gone, the wait finds out why.
        runner_->channel().send(requestFor(inputs));
        return awaitResult("run");
    });
}

void Session::load()
{
    lastInputs_.clear();
    files_ = std::make_unique<RunFiles>(model_, std::span<const NamedTensors>(), context_.stop);
    Result<std::unique_ptr<Conversation>> runner =
        attempt([&] { return files_->serveWith(context_.runner, {RunTask::Serve, settings_}); });
    if (!runner)
        throw Refusal(runner.error().message, ErrorKind::NoRuntime);
    runner_ = std::move(*runner);
    const Result<RunResult> loaded = attempt([&] { return awaitResult("load"); });
    files_->checkSourcesUnchanged();
    runtime_ = orRefuse(loaded).runtime;
}

std::string Session::requestFor(const NamedTensors& inputs)
{
    RunMessage message{
        inputs, std::ranges::equal(inputs | std::views::keys, lastInputs_ | std::views::keys)};
    if (message.keepsOthers) {
        std::erase_if(message.inputs, [&](const auto& input) {
            const Tensor& last = lastInputs_.at(input.first);
            return last.data.sharesWith(input.second.data) && last.type() == input.second.type();
        });
    }
    std::string request = encodeMessage(message);
    lastInputs_ = inputs;
    return request;
}

RunResult Session::awaitResult(std::string_view task)
{
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(settings_.seconds);
    std::optional<std::string> reply = runner_->channel().receive(
        [&] { return context_.stop.stop_requested() || Clock::now() > deadline; });
    if (!reply) {
        const std::unique_ptr<Conversation> ended = std::move(runner_);
        if (context_.stop.stop_requested())
            refuse("The run was cancelled");
        if (Clock::now() > deadline)
            refuseAtTimeLimit(settings_);
        checkRunnerEnd(orRefuse(ended->wait(context_.stop)), task, *files_);
        throw Refusal("fixpoint-runner has given no result", ErrorKind::NoRuntime);
    }
    Result<RunResult> result = readResults(Bytes(std::move(*reply)), model_).at(0);
    if (!result) {
        lastInputs_.clear();
        result.error() = runtimeError(result.error().kind, task, result.error().message);
    }
    return orRefuse(std::move(result));
}

} // namespace fixpoint
