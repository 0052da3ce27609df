#include "core/run/run_failures.h"

#include "core/support/refuse.h"
#include "core/support/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

namespace fixpoint {
namespace {

std::string asOneLine(std::string text)
{
    absl::StrReplaceAll({{"\n", " "}}, &text);
    absl::RemoveExtraAsciiWhitespace(&text);
    return text;
}

} // namespace

Error runtimeError(ErrorKind kind, std::string_view task, std::string_view report)
{
    return {fmt::format("ONNX Runtime cannot {} the model: {}", task,
                        printable(asOneLine(elided(report, 1000)))),
            kind};
}

void requireRunner(const Context& context)
{
    if (context.runner.empty())
        throw Refusal("The path of fixpoint-runner, which runs models, was not given",
                      ErrorKind::NoRuntime);
}

void refuseAtTimeLimit(const RunSettings& settings)
{
    throw Refusal("The run was stopped at its limit of " +
                      counted(static_cast<std::size_t>(settings.seconds), "second"),
                  ErrorKind::Limit);
}

void checkRunnerEnd(const ProcessEnd& end, std::string_view task, const RunFiles& files)
{
    if (end.wasKilled)
        throw Refusal("The system killed the run, most likely for lack of memory",
                      ErrorKind::Limit);
    if (!end.signal.empty())
        throw Refusal(fmt::format("ONNX Runtime crashed on this model ({})", lowerCase(end.signal)),
                      ErrorKind::Crash);
    if (end.status != 0)
        orRefuse<void>(std::unexpected(runtimeError(kindOfStatus(end.status), task, files.log())));
}

} // namespace fixpoint
