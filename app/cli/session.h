#pragma once

#include "app/cli/commands.h"
#include "core/infer/analysis.h"

// The steps that most commands share. Each throws a Refusal where it cannot be done.

namespace fixpoint::cli {

Model load(const std::string& path);
/// The options that --bind asks for, checked against the model.
InferenceOptions optionsFor(const Model& model, const Arguments& arguments);

/// Whether to write the output: there is one, and no error or --force. Says so where not.
bool shouldWrite(const Arguments& arguments, const TypedGraph& types);
ExitStatus statusOf(const TypedGraph& types);

} // namespace fixpoint::cli
