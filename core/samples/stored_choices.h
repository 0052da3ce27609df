#pragma once

#include "core/samples/setup.h"

// The file beside a model that holds a user's choices. docs/samples.md has its format.

namespace fixpoint {

/// "net.fixpoint.json" for "net.onnx". Empty for a model without a file.
std::filesystem::path choicesFileOf(const Model& model);

/// Nothing where there is no such file. Throws a Refusal where it cannot be read.
std::optional<SetupChoices> storedChoicesOf(const Model& model);
/// In place of those that were stored.
Result<> storeChoices(const Model& model, const SetupChoices& choices);

/// Each choice from `top` where that has it.
SetupChoices overlaid(SetupChoices bottom, const SetupChoices& top);
/// Throws a Refusal for a number that is out of its range.
void checkChoices(const SetupChoices& choices);

} // namespace fixpoint
