#pragma once

#include "core/infer/types/typed_graph.h"
#include "core/script/history.h"

#include <unordered_set>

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
    /// From a search nearby: the values that had no error upstream, and get another type.
    std::vector<ValueId> retyped;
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
    /// Whether only the nodes around the problem were searched and inferred.
    bool isNearby = false;
};

/// Tries single changes upstream of a problem of `types`, and keeps those that resolve it. Each
/// takes an inference of the whole model.
Diagnosis diagnose(const TypedGraph& types, const Problem& problem,
                   const std::stop_token& stop = {});

class Excerpter;

/// Diagnoses any number of problems in a time that grows with that number, not with its product
/// with the model's size.
class Diagnoser {
public:
    /// For each kind of problem.
    static constexpr int mostWholeSearches = 10;

    explicit Diagnoser(const TypedGraph& types);

    /// As `diagnose` for the first problems of each kind, and `nearby` for the rest.
    Diagnosis of(const Problem& problem);
    /// Searches an excerpt. A fix from it changes no type that a sound node outside reads.
    Diagnosis nearby(const Problem& problem);

private:
    const TypedGraph& types_;
    std::shared_ptr<const Excerpter> excerpter_;
    std::map<ProblemKind, int> wholeSearches_;
};

/// What stays the same about a problem across edits.
using ProblemKey = std::tuple<ProblemKind, NodeId, ValueId>;
ProblemKey keyOf(const Problem& problem);

/// The problems of a model before an edit, and the nodes that they silenced.
class KnownProblems {
public:
    explicit KnownProblems(const TypedGraph& types);

    bool contains(const Problem& problem) const { return keys_.contains(keyOf(problem)); }
    /// Whether it is an error at a node that was sound, so that the edit caused it.
    bool isCausedByEdit(const Problem& problem) const;

private:
    std::set<ProblemKey> keys_;
    std::unordered_set<NodeId> unsound_;
};

} // namespace fixpoint
