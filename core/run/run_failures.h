#pragma once

#include "core/run/run_files.h"

// What the user is told where the runner fails.

namespace fixpoint {

/// `task` is "load" or "run", and `report` what ONNX Runtime has said.
Error runtimeError(ErrorKind kind, std::string_view task, std::string_view report);

// Each of these throws a Refusal.

void requireRunner(const Context& context);
[[noreturn]] void refuseAtTimeLimit(const RunSettings& settings);
/// Unless the runner has ended well.
void checkRunnerEnd(const ProcessEnd& end, std::string_view task, const RunFiles& files);

} // namespace fixpoint
