#pragma once

#include "core/analysis/cost/timed_kernel.h"
#include "core/analysis/numbers/verify.h"

namespace fixpoint {

/// The slowest first. With the rest among them, they add up to a run.
using Profile = std::vector<TimedKernel>;

/// Runs it with default options, several times after a warm-up.
Result<Profile> profileOf(const Model& model, const VerifyOptions& options, const Context& context);
/// Reads a file that ONNX Runtime has written. Of several runs, the first counts as warm-up.
Result<Profile> loadProfile(const Model& model, const std::filesystem::path& path);

} // namespace fixpoint
