#pragma once

#include "app/cli/commands.h"

#include <CLI/CLI.hpp>

// The flags that the commands which run a model share.

namespace fixpoint::cli {

/// Inputs, samples and the runtime.
void addRunFlags(CLI::App& command, Arguments& arguments);
/// The same for a transform's check. They come after the command's own flags.
void addCheck(CLI::App& command, Arguments& arguments);
void addOtherSide(CLI::App& command, Arguments& arguments, const std::string& purpose);
void addTolerance(CLI::App& command, Arguments& arguments);
/// The choices of a set-up that the command has no flag for yet.
void addChoices(CLI::App& command, Arguments& arguments);
void addAnswerFlags(CLI::App& command, Arguments& arguments);

std::string withDashes(std::string name);

} // namespace fixpoint::cli
