#pragma once

#include "core/infer/types/typed_graph.h"

#include <nlohmann/json.hpp>

// Output that several commands share.

namespace fixpoint::cli {

using Json = nlohmann::json;

/// An object with the format's version, to which a command adds its results.
Json newReport();
void print(const Json& report);

Json toJson(const Type& type);
Json toJson(const TypedGraph& types, const Problem& problem);
Json problemsToJson(const TypedGraph& types);

void printProblem(const TypedGraph& types, const Problem& problem);
/// Each problem, then how many there are.
void printProblems(const TypedGraph& types);

} // namespace fixpoint::cli
