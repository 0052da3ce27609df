#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/script/history.h"

namespace fixpoint {

/// Edits after which inference no longer finds a problem, and no new error.
struct Fix {
    std::string title;
    std::vector<Edit> edits;
    /// What becomes of the outputs and of other errors, as a sentence; may be empty.
    std::string effect;
    /// False for a patch, which adapts a value just before the node that fails.
    bool mendsCause = true;
    bool canChangeNumbers = true;
    /// What it changes: a node, or a constant or input.
    NodeId node;
    ValueId value;
};

/// "Mends the cause; can change the numbers; 'y' is float32[2]".
std::string consequencesOf(const Fix& fix);

struct Suspect {
    std::string name;
    NodeId node;
    ValueId value;
    /// The values from it to the node that fails.
    std::vector<SlotId> path;
};

/// Both lists have the best first.
struct Diagnosis {
    std::vector<Suspect> suspects;
    std::vector<Fix> fixes;
};

/// Tries single changes upstream of a problem of `types`, and keeps those that resolve it.
Diagnosis diagnose(const TypedGraph& types, const Problem& problem,
                   const std::stop_token& stop = {});

struct Repair {
    Model model;
    std::vector<Fix> fixes;
};

/// Applies the best fix for each error, then for each warning that has one, until none is left.
Repair repair(const Model& model, const InferenceOptions& options);

} // namespace fixpoint
