#pragma once

#include "app/cli/commands.h"

#include <CLI/CLI.hpp>

namespace fixpoint::cli {

/// Lets `simplify` be called as onnxsim is.
void addOnnxsimFlags(CLI::App& command, Arguments& arguments);

} // namespace fixpoint::cli
