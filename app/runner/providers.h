#pragma once

#include "app/runner/library.h"
#include "core/run/runner.h"

namespace fixpoint::runner {

/// Registers the settings' plug-in, if any, and chooses their provider with its options.
void appendProvider(Ort::Env& environment, Ort::SessionOptions& options,
                    const RunSettings& settings);

} // namespace fixpoint::runner
