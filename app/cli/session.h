#pragma once

#include "app/cli/commands.h"
#include "app/cli/report.h"
#include "core/infer/analysis.h"

// The steps that most commands share. Each throws a Refusal where it cannot be done.

namespace fixpoint::cli {

Model load(const std::string& path);
/// The options that --bind asks for, checked against the model.
InferenceOptions optionsFor(const Model& model, const Arguments& arguments);

/// The first place of the value, or of the node's first output, with this name.
SlotId slotNamed(const TypedGraph& types, const Arguments& arguments);

/// Whether to write the output: there is one, and no error or --force. Says so where not.
bool shouldWrite(const Arguments& arguments, const TypedGraph& types);
void write(const Model& model, const Arguments& arguments);
ExitStatus statusOf(const TypedGraph& types);
/// Ends a command: prints the problems or, for --json, the report with them.
ExitStatus finish(const Arguments& arguments, const TypedGraph& types, Json report);

} // namespace fixpoint::cli
