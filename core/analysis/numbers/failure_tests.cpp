#include "core/analysis/numbers/failure_tests.h"

#include "core/analysis/numbers/reduce.h"
#include "core/support/deadline.h"
#include "core/support/process.h"
#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <ranges>

namespace fixpoint {
namespace {

/// Its words that have no digit.
std::string withoutNumbers(std::string_view text)
{
    std::string words;
    for (const auto word : text | std::views::split(' ')) {
        if (std::ranges::none_of(word, absl::ascii_isdigit))
            words.append_range(word);
    }
    return words;
}

std::string lastLineOf(const ScratchFile& log)
{
    constexpr std::uint64_t longestLine = 1000;
    const Bytes bytes(orRefuse(InputFile::open(log.path())));
    const std::uint64_t size = std::min(bytes.size(), longestLine);
    const std::string tail = orRefuse(bytes.slice(bytes.size() - size, size).readAll());
    const std::string_view text = trimmed(tail);
    return std::string(text.substr(text.rfind('\n') + 1));
}

} // namespace

FailureTest failsInRuntime(RunSettings settings, const Context& context)
{
    settings.optimisation = Optimisation::All;
    return [=](const Model& model, const NamedTensors& inputs) -> std::optional<Failure> {
        const Result<NamedTensors> outputs =
            runModel(model, inputs, {context.runner, context.stop}, settings);
        if (outputs)
            return std::nullopt;
        const auto& [message, kind] = outputs.error();
        if (kind == ErrorKind::NoRuntime || kind == ErrorKind::Other)
            refuse("{}", message);
        return Failure{message, withoutNumbers(message)};
    };
}

FailureTest failsInCommand(std::vector<std::string> command, const RunSettings& settings,
                           const Context& context)
{
    return [command = std::move(command), limit = std::chrono::seconds(settings.seconds),
            context](const Model& model, const NamedTensors& inputs) -> std::optional<Failure> {
        const TemporaryFolder folder;
        orRefuse(saveReduction({model, inputs}, folder / "part.onnx"));
        std::vector<std::string> words;
        for (const std::string& word : command)
            words.push_back(
                absl::StrReplaceAll(word, {{"{}", (folder / "part.onnx").string()},
                                           {"{inputs}", (folder / "part.npz").string()}}));
        if (words == command)
            refuse("The command needs {{}} in place of the model's file");
        const ScratchFile log;
        const Deadline deadline(limit, context.stop);
        const ProcessEnd end = orRefuse(runCommand(words, log, deadline.token()));
        if (context.stop.stop_requested())
            refuse("The search was cancelled");
        if (deadline.token().stop_requested()) {
            const std::string how = "The command is stopped at its limit of " +
                                    counted(static_cast<std::size_t>(limit.count()), "second");
            return Failure{how, how};
        }
        if (end.signal.empty() && end.status == 0)
            return std::nullopt;
        const std::string how =
            end.signal.empty()
                ? fmt::format("The command exits with status {}", end.status)
                : fmt::format("The command ends with a signal ({})", lowerCase(end.signal));
        const std::string line =
            absl::StrReplaceAll(lastLineOf(log), {{(folder / "").string(), ""}});
        return Failure{line.empty() ? how : how + ": " + printable(line),
                       how + withoutNumbers(line)};
    };
}

FailureTest differsBetweenSettings(const VerifyOptions& options, const Context& context)
{
    return [=](const Model& model, const NamedTensors& inputs) -> std::optional<Failure> {
        const Judgement judgement = judge(model,
                                          {.inputs = inputs,
                                           .tolerance = options.tolerance,
                                           .settings = options.settings,
                                           .otherSettings = options.otherSettings,
                                           .loadsByDefault = false},
                                          {context.runner, context.stop});
        if (judgement.ground != Ground::Numbers)
            return std::nullopt;
        return Failure{judgement.reason};
    };
}

} // namespace fixpoint
